package settings

import "slices"

// Sequence is several parts of one file, which are added in order.
type Sequence []Part

// Add implements [Part].
func (s Sequence) Add(content []byte) (_ []byte, err error) {
	for _, part := range s {
		if content, err = part.Add(content); err != nil {
			return nil, err
		}
	}
	return content, nil
}

// Remove implements [Part].
func (s Sequence) Remove(content []byte) (_ []byte, err error) {
	for _, part := range slices.Backward(s) {
		if content, err = part.Remove(content); err != nil {
			return nil, err
		}
	}
	return content, nil
}
