package agent

import (
	"hash/crc32"
	"slices"
	"time"
	"unicode"

	"github.com/stateport/stateport/timeline"
)

const (
	maxPrompts = 64 // how far back the user can be seen to rewind
	maxParents = 4  // records remembered before each prompt
)

// PromptRef names a prompt without holding its text.
type PromptRef struct {
	Key string       `json:"key"`
	At  time.Time    `json:"at,omitzero"`
	Sum uint32       `json:"sum"` // see PromptSum
	Via timeline.Via `json:"via,omitempty"`
	// Parents is the Tree's when the prompt came. A later record with one of them as its parent leaves the prompt out.
	Parents []uint32 `json:"trail,omitempty"`
}

// Ref names the prompt that a fact holds.
func (f Fact) Ref() PromptRef {
	return PromptRef{Key: f.Key, At: f.At, Sum: PromptSum(f.Text), Via: f.Via}
}

// PromptSum is a checksum of a prompt's first letters and digits. It finds the
// event that a hook recorded for a prompt, which has neither its key nor its exact time.
func PromptSum(text string) uint32 {
	var opening []rune
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			opening = append(opening, r)
			if len(opening) == 24 {
				break
			}
		}
	}
	return Checksum(string(opening))
}

// Checksum stands for a text or an id in a cursor, where it need only be compared.
func Checksum(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// Withdraw takes back the prompt with that id and all that was said after it.
// What was run or edited still happened.
func (b *Builder) Withdraw(promptID string) { b.withdrawFrom(b.promptIndex(promptID)) }

// WithdrawTurns takes back the last n turns that the user began.
func (b *Builder) WithdrawTurns(n int) {
	from := -1
	for i := len(b.Prompts) - 1; i >= 0 && n > 0; i-- {
		if b.Prompts[i].Via == "" {
			from, n = i, n-1
		}
	}
	b.withdrawFrom(from)
}

func (b *Builder) withdrawFrom(i int) {
	if i < 0 {
		return
	}
	b.Close()
	if i == 0 {
		b.Session.Restarts++
	}
	withdrawal := NewWithdrawal(b.Prompts[i:], b.Session.Updated)
	b.forget(withdrawal.Key)
	b.add(withdrawal)
	b.Left = append(b.Left, b.Prompts[i:]...)
	b.Left, b.Prompts, b.Steps = b.Left[max(0, len(b.Left)-maxPrompts):], b.Prompts[:i], nil
}

// Follow is for a host in which the user can go back to any point, even one that they had
// left. It withdraws the prompts that no longer stand, and brings back those that do again.
func (b *Builder) Follow(stands func(PromptRef) bool) {
	b.withdrawFrom(slices.IndexFunc(b.Prompts, func(p PromptRef) bool { return !stands(p) }))
	regained := slices.DeleteFunc(slices.Clone(b.Left), func(p PromptRef) bool { return !stands(p) })
	if len(regained) == 0 {
		return
	}
	slices.SortStableFunc(regained, func(a, b PromptRef) int { return a.At.Compare(b.At) })
	b.Close()
	fact := NewReturn(regained, b.Session.Updated)
	b.forget(fact.Key)
	b.add(fact)
	b.Left, b.Prompts = slices.DeleteFunc(b.Left, stands), append(b.Prompts, regained...)
}

// forget lets a fact with that key be added again, for what the user can do more than once.
func (b *Builder) forget(key string) {
	b.Recent = slices.DeleteFunc(b.Recent, func(recent string) bool { return recent == key })
}

// NewWithdrawal returns the fact that the user took back those prompts, of which there is at least one.
func NewWithdrawal(prompts []PromptRef, at time.Time) Fact {
	return Fact{Kind: Withdrawal, Key: prompts[0].Key + "/withdrawn", At: at, Withdrawn: slices.Clone(prompts)}
}

// NewReturn returns the fact that the user went back to those prompts, of which there is at least one.
func NewReturn(prompts []PromptRef, at time.Time) Fact {
	return Fact{Kind: Return, Key: prompts[0].Key + "/regained", At: at, Withdrawn: prompts}
}

func (b *Builder) promptIndex(promptID string) int {
	return slices.IndexFunc(b.Prompts, func(p PromptRef) bool { return p.Key == promptID })
}

// Tree follows a transcript in which each record names its parent. Such a host
// writes nothing when the user rewinds: the next prompt simply descends from a
// record that came before an earlier prompt. Records go by checksums of their ids.
type Tree struct {
	// Parents holds the parents of the records since the user or the agent last did something.
	Parents []uint32 `json:"trail,omitempty"`
	// Tip is the last record of a branch that leaves out the prompt with the key Without.
	Tip     uint32 `json:"tip,omitempty"`
	Without string `json:"without,omitempty"`
}

// NoteParent notes a record's parent, before the record is parsed. A prompt on a
// branch that leaves out earlier prompts then withdraws them.
func (b *Builder) NoteParent(id, parentID string) {
	record, parent := Checksum(id), Checksum(parentID)
	follows := func(record uint32) int {
		return slices.IndexFunc(b.Prompts, func(p PromptRef) bool { return slices.Contains(p.Parents, record) })
	}
	tree := &b.Tree
	if b.promptIndex(id) >= 0 || follows(record) >= 0 {
		return // it is written for the second time
	}
	if skipped := follows(parent); skipped >= 0 {
		*tree = Tree{Tip: record, Without: b.Prompts[skipped].Key}
	} else if tree.Without != "" && tree.Tip == parent {
		tree.Tip = record
	}
	// The first parent is the end of the last turn, and the others lead up to the next prompt.
	if len(tree.Parents) == maxParents {
		tree.Parents = slices.Delete(tree.Parents, 1, 2)
	}
	tree.Parents = append(tree.Parents, parent)
}

// rewindFor withdraws what the branch of the record with that id leaves out.
func (b *Builder) rewindFor(id string) {
	if b.Tree.Without != "" && b.Tree.Tip == Checksum(id) {
		b.Withdraw(b.Tree.Without)
	}
}
