package redact

// triples is the set of a text's runs of three bytes, by their hashes. It rules out
// most keywords in one pass over the text, where searching takes a pass for each.
type triples [256]uint64

func tripleHash(run string) uint32 {
	const spread, bits = 2654435761, 14 // a multiplier that mixes well, and the size of the set
	return (uint32(run[0])<<16 | uint32(run[1])<<8 | uint32(run[2])) * spread >> (32 - bits)
}

func triplesIn(text string) (set triples) {
	for i := 3; i <= len(text); i++ {
		hash := tripleHash(text[i-3 : i])
		set[hash/64] |= 1 << (hash % 64)
	}
	return set
}

// mayHold is false only for a word that is not in the text.
func (set *triples) mayHold(word string) bool {
	for i := 3; i <= len(word); i++ {
		if hash := tripleHash(word[i-3 : i]); set[hash/64]&(1<<(hash%64)) == 0 {
			return false
		}
	}
	return true
}
