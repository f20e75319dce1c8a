package launch

// A Rank is a place in the order in which Windows ends processes at a logout or a shutdown.
type Rank int

// The keeper is told after the person's other programs, any of which may yet call the shutdown off.
// The host is still there then, to be told by the keeper.
const (
	OtherPrograms Rank = 0x200
	Keeper        Rank = 0x180
)
