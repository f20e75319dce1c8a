package api

import (
	"net/url"
	"time"
)

// Operations on other machines. From an agent, each that changes anything first asks the person, on a card.
const (
	OpMachines Op[None, []Machine] = "machine.list"
	// OpAddMachine, OpConnectMachine and OpAnswer return once the machine is connected, or has a Prompt.
	// A machine is kept from its first connection on.
	OpAddMachine     Op[AddMachineRequest, Machine] = "machine.add"
	OpConnectMachine Op[MachineRef, Machine]        = "machine.connect"
	OpAnswer         Op[AnswerRequest, Machine]     = "machine.answer"
	// OpRemoveMachine forgets a machine, and leaves its programs running.
	OpRemoveMachine Op[MachineRef, None] = "machine.remove"
	// OpAllowMachine says whether this machine's agents may reach that one.
	OpAllowMachine Op[AllowMachineRequest, None] = "machine.allow"
	// OpForward gives a loopback address here that reaches a port there, across reconnects.
	OpForward     Op[ForwardRequest, Forward] = "machine.forward"
	OpStopForward Op[ForwardRequest, None]    = "machine.unforward"
	// OpKnownHosts lists the names in the user's ssh config.
	OpKnownHosts Op[None, []string] = "machine.hosts"
	// OpKeepScreen keeps what was last seen of another machine's terminal, and OpLastScreen gives it back.
	OpKeepScreen Op[LastScreen, None]       = "machine.keep-screen"
	OpLastScreen Op[LastScreen, LastScreen] = "machine.last-screen"
	// OpUpload copies a file of this machine to another, where it is kept as a pasted image is.
	OpUpload Op[UploadRequest, SavedPaste] = "machine.upload"
	// OpMachineBundles gives each machine's own diagnostics bundle.
	OpMachineBundles Op[None, []MachineBundle] = "machine.bundles"
	// OpRunThere runs one of the commands that do without a host, on the machine that it is sent to.
	OpRunThere Op[RunThereRequest, RanThere] = "machine.run"
)

// TopicMachines lists the machines, by name.
const TopicMachines Topic[[]Machine] = "machines"

// OnPath with a machine's name and a slash takes the place of "/v1/" to send an operation or a
// socket to that machine.
const OnPath = "/v1/on/"

// On returns the operation that runs op on a machine, with each id and folder of its answer as NAME:….
// A request that has such an id or folder goes there by itself. Fields that may are tagged "machine".
func (op Op[Request, Response]) On(machine string) Op[Request, Response] {
	if machine == "" {
		return op
	}
	return op + Op[Request, Response]("?on="+url.QueryEscape(machine))
}

// Headers that cross a link.
const (
	// CallerHeader, beside the user's token, gives a request only the rights of a CallerProgram or a CallerAgent.
	CallerHeader = "Berth-Caller"
	// PermitHeader has the digest of a question that the person has allowed on the caller's machine.
	PermitHeader = "Berth-Permit"
)

// The values of CallerHeader.
const (
	CallerProgram = "program" // in one of the person's terminals
	CallerAgent   = "agent"
)

// Limits on machines.
const (
	MaxMachines     = 64
	MaxForwardsEach = 64
	MaxUploadBytes  = 1 << 30
	MaxScreenBytes  = 256 << 10 // of a LastScreen, as JSON
)

// LinkStatus is how the link to a machine stands.
type LinkStatus string

// The values of LinkStatus.
const (
	LinkConnected   LinkStatus = "connected"
	LinkConnecting  LinkStatus = "connecting"
	LinkUnreachable LinkStatus = "unreachable"
)

// Why a link ended, or could not be made. After the first three Berth tries again by itself.
const (
	ReasonNetwork Reason = "network" // ssh could not reach it, or lost it
	ReasonSilent  Reason = "silent"  // it stopped answering
	ReasonEnded   Reason = "ended"   // Berth's own program there did
	ReasonLogin   Reason = "login"   // it was refused
	ReasonHostKey Reason = "host-key"
	ReasonAsks    Reason = "asks" // for a password or the like, and nobody was there to give it
	ReasonInstall Reason = "install"
	ReasonSSH     Reason = "ssh" // is missing, or refuses its arguments or its config
)

// Machine is another computer, with a keeper and a host of its own.
type Machine struct {
	Name    string     `json:"name"`
	Number  int        `json:"number"` // by which the journal and the bundle know it
	Status  LinkStatus `json:"status"`
	Version string     `json:"version"` // of the Berth that was last seen there
	// Problem says why it is not connected, or why its host does not answer though it is. Reason is its kind.
	Problem string `json:"problem"`
	Reason  Reason `json:"reason,omitempty"`
	// RetryAt is when Berth next tries. Without it, an unreachable machine waits for OpConnectMachine.
	RetryAt  *time.Time   `json:"retry_at,omitempty"`
	Prompt   *LoginPrompt `json:"prompt,omitempty"`
	Warning  string       `json:"warning,omitempty"` // of something there that may end its programs
	Args     []string     `json:"args"`              // of ssh
	Home     string       `json:"home"`              // its BERTH_HOME, or "" for the usual place
	Agents   bool         `json:"agents"`            // this machine's agents may reach it
	Forwards []Forward    `json:"forwards"`
	Budget   Budget       `json:"budget"` // of reconnects
}

// LoginPrompt is a question of ssh's. Its answer is never stored.
type LoginPrompt struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Secret bool   `json:"secret"` // the answer is not to be shown
}

// MachineRef names a machine.
type MachineRef struct {
	Name string `json:"name"`
	// Env is the caller's environment for ssh, such as SSH_AUTH_SOCK. It is never stored, and stays on this machine.
	Env []string `json:"env,omitempty"`
}

// AddMachineRequest adds a machine. The same request again only connects it.
type AddMachineRequest struct {
	MachineRef
	Args []string `json:"args"`
	Dir  string   `json:"dir,omitempty"` // that relative paths in Args start from
	Home string   `json:"home,omitempty"`
}

// AnswerRequest answers a LoginPrompt, or with Cancel gives up the login.
type AnswerRequest struct {
	Name   string `json:"name"`
	ID     string `json:"id"`
	Text   string `json:"text,omitempty"`
	Cancel bool   `json:"cancel,omitempty"`
}

// AllowMachineRequest sets a Machine's Agents.
type AllowMachineRequest struct {
	Name   string `json:"name"`
	Agents bool   `json:"agents"`
}

// ForwardRequest names a port on a machine's own loopback.
type ForwardRequest struct {
	Name string `json:"name"`
	Port int    `json:"port"`
}

// Forward is a port there, and where it is reached here.
type Forward struct {
	Port    int    `json:"port"`
	Address string `json:"address"` // 127.0.0.1:PORT
}

// RunThereRequest has the arguments of berth.
type RunThereRequest struct {
	Args []string `json:"args"`
}

// RanThere is how that ended.
type RanThere struct {
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exit_code"`
}

// LastScreen is the rows of another machine's terminal, as the person last saw them.
type LastScreen struct {
	Terminal string      `json:"terminal"` // NAME:ID
	Rows     []ScreenRow `json:"rows,omitempty"`
	At       time.Time   `json:"at,omitzero"`
}

// UploadRequest names a file here, and the machine that is to get it.
type UploadRequest struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// MachineBundle is one machine's diagnostics bundle. Data is empty if that could not be had.
type MachineBundle struct {
	Number int    `json:"number"`
	Data   []byte `json:"data"`
}
