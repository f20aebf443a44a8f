package fault

// Kind says which hint an error calls for. A comment says what the error's ID and Value hold.
type Kind int

// Plain needs no hint. A test of each front end fails if it has none for another kind that it can meet.
const (
	Plain Kind = iota

	NoStore
	NoPort
	NoActivePort
	NoNextStep
	PortActive // ID is the port.
	PortPaused // ID is the port.
	PortFull
	PortDamaged
	PortSkipped
	StoreRestored
	StoreMisplaced
	StoreForeign
	ReadOnlyForAgent
	TextTooLong
	BudgetTooSmall // Value is the least that works.

	UnknownPort
	UnknownEvent // ID is the port that was searched, or "latest".
	UnknownName
	WrongRecord // Value is the type of record that was wanted.
	RewoundPast // ID is the port that holds the record.

	NothingToSet  // ID is what was named.
	NotSettable   // ID is the event.
	OnlyRetirable // ID is the mark or check.
	NotAMark      // ID is the event.
	EvidenceNeeded
	CheckNotFresh     // Value is the check's command.
	CheckNeedsPort    // Value is the check's command.
	CommittedButUnset // ID is the task, and Value the commit.

	CodeDiffers // ID is the port, and Value the event.
	CodeGone
	SharingActivePort
	AncestorsPrivate
	SharedUntitled // ID is the port.

	// NumKinds is one more than the last kind.
	NumKinds
)
