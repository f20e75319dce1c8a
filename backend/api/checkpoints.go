package api

import "time"

// Operations on checkpoints. From an agent, each that changes files first asks the person, on a card.
const (
	// OpTurnPatch gives a turn's changes as a git patch.
	OpTurnPatch Op[TurnRef, Patch] = "turn.diff"
	// OpUndoTurn reverses a turn's changes, and keeps later ones.
	OpUndoTurn Op[UndoRequest, Undone] = "turn.undo"
	// OpDiscard reverses the changes of one file, or of one hunk.
	OpDiscard Op[DiscardRequest, Undone] = "changes.discard"
	// OpUndos lists what was undone or discarded in a checkout and can be restored, the last first.
	OpUndos Op[FolderRef, []Undo] = "undo.list"
	// OpRestore reverses an Undo.
	OpRestore Op[UndoRequest, Undone] = "undo.restore"
)

// Limits on checkpoints, and on what can be restored. The oldest make way.
const (
	MaxCheckpoints = 2 * MaxTurns // with those of closed terminals
	UndoDays       = 30
	MaxUndosEach   = 200 // of one checkout
	MaxUndos       = 5000
)

// Checkpoint is what a turn's checkpoints hold.
type Checkpoint struct {
	// Missing says why the turn's changes are not known, if they are not.
	Missing Missing `json:"missing,omitempty"`
	Root    string  `json:"root,omitempty" machine:"ref"` // of the checkout
	// Total counts the changed files. Turn.Files has the first 1,000 names, and both of a renamed file.
	Total int `json:"total"`
	// Shared says that another terminal had a turn in the checkout meanwhile, so the changes are the folder's.
	Shared  bool      `json:"shared,omitempty"`
	LeftOut []LeftOut `json:"left_out,omitempty"` // the first 200
	// UndoneBy is the Undo that reversed it, while that has not been restored.
	UndoneBy string `json:"undone_by,omitempty" machine:"ref"`
}

// Missing is why a turn has no checkpoint.
type Missing string

// The values of Missing.
const (
	MissingNone   Missing = "none"   // it was in no repository, or is from before Berth took any
	MissingSlow   Missing = "slow"   // it took too long, and the agent was not kept waiting
	MissingFailed Missing = "failed" // git failed, or the host was stopped meanwhile
)

// LeftOut is a file, or a folder ending in "/", that a checkpoint does not hold.
type LeftOut struct {
	Path string   `json:"path"`
	Why  Omission `json:"why"`
}

// Patch is a turn's changes. It has bytes, as a file need not be UTF-8.
type Patch struct {
	Data       []byte     `json:"data"`
	Checkpoint Checkpoint `json:"checkpoint"`
}

// UndoRequest names the turn to undo, or the Undo to restore.
type UndoRequest struct {
	ID string `json:"id" machine:"ref"`
	// Turn, for OpRestore, stands for the Undo of that turn.
	Turn  string `json:"turn,omitempty" machine:"ref"`
	Force bool   `json:"force,omitempty"` // whatever is Unheld
	// Accept is the Stamp of an Undone whose Unheld the user has seen. It forces only while that still holds.
	Accept string `json:"accept,omitempty"`
}

// DiscardRequest reverses one FileChange of a Changes. Later edits to the file are kept, or conflict.
type DiscardRequest struct {
	Folder  string `json:"folder" machine:"ref"`
	From    string `json:"from"`
	To      string `json:"to"`
	Path    string `json:"path"`
	OldPath string `json:"old_path,omitempty"`
	// Hunk picks one hunk of the file's Diff, from 1. With 0, the whole file's changes go.
	Hunk   int    `json:"hunk,omitempty"`
	Accept string `json:"accept,omitempty"` // as in UndoRequest
}

// Undone is the result of an undo, a discard or a restore. It is a refusal, which has changed
// nothing, if it has Conflicts or Unheld. With neither and no Files, the changes were gone already.
type Undone struct {
	ID    string `json:"id,omitempty" machine:"ref"` // of the Undo that OpRestore takes, if one was made
	Files Names  `json:"files"`                      // those that were changed
	// Conflicts are the files in which later changes are in the way.
	Conflicts Names `json:"conflicts"`
	// Unheld are the files that it would delete or overwrite, and that no checkpoint can hold.
	Unheld Names  `json:"unheld"`
	Stamp  string `json:"stamp"`
	// LeftAlone are the files whose changes no checkpoint holds, and so stay.
	LeftAlone []LeftOut `json:"left_alone,omitempty"`
}

// Undo is an undo or a discard that can be restored.
type Undo struct {
	ID    string    `json:"id" machine:"ref"`
	At    time.Time `json:"at"`
	Turn  string    `json:"turn,omitempty" machine:"ref"` // the turn that was undone,
	Path  string    `json:"path,omitempty"`               // or the file that was discarded,
	Hunk  bool      `json:"hunk,omitempty"`               // or had a hunk discarded
	Files int       `json:"files"`
}
