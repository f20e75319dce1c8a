package api

import "encoding/json"

// EventsPath is the WebSocket on which the host sends an [Event] whenever something changes. With
// the query parameter pulse=1 it also sends one at least every PulseSeconds, and one as it leaves.
// With machines=1 it follows the other machines too.
const EventsPath = "/v1/events"

// PulseSeconds is how long a host that was asked for a pulse may say nothing.
const PulseSeconds = 2

// Event holds what changed since the one before. The first on a socket is Full.
type Event struct {
	Full      bool       `json:"full,omitempty"`
	Terminals []Terminal `json:"terminals,omitempty"` // new or changed, closing ones too
	Removed   []string   `json:"removed,omitempty" machine:"ref"`
	// Topics has the whole new value of each Topic that changed.
	Topics map[string]json.RawMessage `json:"topics,omitempty"`
	// Machines has, for a socket with machines=1, what has changed on each other machine, by its name.
	// An unreachable one has the terminals that were last seen, and one that was removed a Full Event with none.
	Machines map[string]Event `json:"machines,omitempty"`
	// Pulse is set on each Event of a socket that has a pulse.
	Pulse bool `json:"pulse,omitempty"`
	// Leaving says why this Event is the last: ReasonRestart, ReasonStop or ReasonShutdown.
	Leaving Reason `json:"leaving,omitempty"`
}

// ViewPath is the WebSocket of one viewer of one terminal. Its query parameters:
//
//   - terminal: the id or name.
//   - page: an id that the page makes up once per load. Attaching again within a minute of that
//     page's last attach is a remount, unless one was just admitted for it.
//   - safe=1: the safe view, which is always free, and gets ViewText instead of output.
//   - preview=1: if the scrollback is long, the first snapshot is a Preview of the screen alone.
//     The whole one follows the viewer's next ViewAck.
//   - screen=1: the viewer keeps no scrollback, and sends ViewAsk for what it needs of it. Snapshots
//     are of the screen alone, each in one frame, and one comes in place of each ViewSize. With
//     safe=1, ViewText has a Screen.
//   - show=1: the page is showing a terminal that it had hidden. That is no remount, unless the
//     page's view of it is broken; but the host paces it.
//
// Binary frames are output from the host and input from the viewer. Text frames are a
// [ViewMessage]. The socket stays open across the program's exit and restart.
const ViewPath = "/v1/view"

// ViewType is the kind of a ViewMessage.
type ViewType string

// What the host and a viewer say to each other.
const (
	// ViewSnapshot (host): reset the terminal at Cols by Rows. The next Bytes of output draw it. It
	// is the first message, and comes again for a viewer that fell behind and after a restart.
	ViewSnapshot ViewType = "snapshot"
	// ViewSize (host): the terminal is now Cols by Rows, and a snapshot at that size follows.
	ViewSize ViewType = "size"
	// ViewText (host): the safe view's whole screen, in Text.
	ViewText ViewType = "text"
	// ViewRefused (host): this attach was a remount, and Decision refused it. The socket closes.
	ViewRefused ViewType = "refused"
	// ViewError (host): input was not taken, for the reason in Text.
	ViewError ViewType = "error"
	// ViewAck (viewer): Bytes more of output have been drawn. The host sends little beyond that.
	ViewAck ViewType = "ack"
	// ViewUse (viewer): this viewer is on screen, in use, and has room for Cols by Rows. It sets the
	// terminal's size, as does any input after it, and restarts a stopped shell.
	ViewUse ViewType = "use"
	// ViewHide (viewer): this viewer is off screen, and sets no size until its next ViewUse.
	ViewHide ViewType = "hide"
	// ViewInput (viewer): type Keys. The host answers each, in order, with ViewTaken or ViewDropped.
	// After a reconnect, the viewer sends again all that had no answer.
	ViewInput ViewType = "input"
	// ViewTaken (host): the Keys numbered Seq have reached the program, once.
	ViewTaken ViewType = "taken"
	// ViewDropped (host): the Keys numbered Seq were not typed, or may not have been. Text says
	// which, and why.
	ViewDropped ViewType = "dropped"
	// ViewExtent (host, with screen=1): Extent holds once the next Bytes of output are drawn.
	ViewExtent ViewType = "extent"
	// ViewAsk (viewer): a Question about the terminal's text, numbered Seq.
	ViewAsk ViewType = "ask"
	// ViewAnswer (host): the Answer to the Question numbered Seq, or in Text why there is none.
	ViewAnswer ViewType = "answer"
)

// ViewMessage is a text frame on ViewPath.
type ViewMessage struct {
	Type     ViewType  `json:"type"`
	Cols     int       `json:"cols,omitempty"`
	Rows     int       `json:"rows,omitempty"`
	Bytes    int       `json:"bytes,omitempty"`
	Preview  bool      `json:"preview,omitempty"`
	Text     string    `json:"text,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
	Run      int       `json:"run,omitempty"` // of a snapshot: the one that it shows, for Keys.Run
	Keys     *Keys     `json:"keys,omitempty"`
	Seq      int64     `json:"seq,omitempty"`
	// CellWidth and CellHeight, with ViewUse, are in pixels.
	CellWidth  int       `json:"cell_width,omitempty"`
	CellHeight int       `json:"cell_height,omitempty"`
	Extent     *Extent   `json:"extent,omitempty"`
	Screen     *Screen   `json:"screen,omitempty"`
	Question   *Question `json:"question,omitempty"`
	Answer     *Answer   `json:"answer,omitempty"`
}
