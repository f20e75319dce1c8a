package api

// Operations on files and folders.
const (
	// OpSavePaste saves a pasted image, so that its path can be typed to a program.
	OpSavePaste Op[Paste, SavedPaste] = "paste.save"
	// OpSavePart saves a part of a file that comes from another machine. The last one gives its path.
	OpSavePart Op[FilePart, SavedPaste] = "paste.part"
	// OpFolders lists the folders whose paths begin with a partly typed one.
	OpFolders Op[FolderRef, []string] = "folder.complete"
	// OpOpenFile shows a file in the user's editor. It never runs the file.
	OpOpenFile Op[OpenFileRequest, OpenedFile] = "file.open"
)

// Limits on files and folders.
const (
	MaxPasteBytes = 10 << 20
)

// Paste is a PNG, JPEG, GIF, WebP or BMP image.
type Paste struct {
	Data []byte `json:"data"`
}

// FilePart is a part of a file. Sending one again does no harm.
type FilePart struct {
	Key        string `json:"key"` // the same for all its parts
	Name       string `json:"name"`
	Offset     int64  `json:"offset"`
	Data       []byte `json:"data"`
	Last       bool   `json:"last,omitempty"`
	Executable bool   `json:"executable,omitempty"`
}

// SavedPaste is where a Paste was saved.
type SavedPaste struct {
	Path string `json:"path"`
}

// FolderRef names a folder by its absolute path, which may begin with "~".
type FolderRef struct {
	Folder string `json:"folder" machine:"ref"`
}

// OpenFileRequest names a place in a file.
type OpenFileRequest struct {
	Terminal string `json:"terminal,omitempty" machine:"ref"` // whose folder a relative Path starts from
	Path     string `json:"path"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column,omitempty"`
	Check    bool   `json:"check,omitempty"` // only find the file
}

// OpenedFile is the file that was found.
type OpenedFile struct {
	Path     string `json:"path"`
	Terminal string `json:"terminal,omitempty" machine:"ref"` // the new terminal, if the editor needed one
}
