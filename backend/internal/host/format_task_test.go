package host_test

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
	"berth/backend/internal/worktree"
)

// From format 5 on, a sample holds a task. Part of that is in a repository, which the sample carries
// as a zip. In both, sampleTop stands for the folder that they were made in.
const (
	sampleTop  = "/sample-top"
	sampleWork = "work.zip"
)

func (r *rig) top() string { return worktree.Resolve(filepath.Dir(r.Home.Dir)) }

func (r *rig) shop() string { return filepath.Join(r.top(), "shop") }

// taskContents is all that a user can get out of the sample's task.
func (r *rig) taskContents() map[string]any {
	ref := api.WorktreeRef{Folder: r.shop(), Branch: "greet"}
	landing := bt.Do(r.t, r.Client, api.OpLanding, ref)
	folder := api.FolderRef{Folder: landing.Worktree.Path}
	patches := map[string]api.Patch{}
	for _, turn := range bt.Do(r.t, r.Client, api.OpTurns, api.TurnsRequest{Terminal: landing.Worktree.Terminals[0]}) {
		patches[turn.ID] = bt.Do(r.t, r.Client, api.OpTurnPatch, api.TurnRef{ID: turn.ID})
	}
	viewed := map[string]bool{}
	for _, f := range bt.Do(r.t, r.Client, api.OpChanges, api.ChangesRequest{Folder: folder.Folder}).Files {
		viewed[f.Path] = f.Viewed
	}
	var unreviewed []string
	since := bt.Do(r.t, r.Client, api.OpChanges, api.ChangesRequest{Folder: folder.Folder, Unreviewed: true})
	for _, f := range since.Files {
		unreviewed = append(unreviewed, f.Path)
	}
	return map[string]any{
		"patches": patches, "viewed": viewed, "unreviewed": unreviewed, "reviewed_at": since.ReviewedAt,
		"port": landing.Worktree.Port, "attempts": landing.Worktree.Attempts, "check": landing.Check, "hitch": landing.Hitch,
		"commands": bt.Do(r.t, r.Client, api.OpCommands, folder),
		"comments": bt.Do(r.t, r.Client, api.OpComments, api.CommentsRequest{Folder: folder.Folder}),
		"undos":    bt.Do(r.t, r.Client, api.OpUndos, folder),
	}
}

// expectUndoRestores holds the sample's undo to its purpose: the file that it deleted comes back.
func (r *rig) expectUndoRestores() {
	root := bt.Do(r.t, r.Client, api.OpLanding, api.WorktreeRef{Folder: r.shop(), Branch: "greet"}).Worktree.Path
	for _, undo := range bt.Do(r.t, r.Client, api.OpUndos, api.FolderRef{Folder: root}) {
		bt.Do(r.t, r.Client, api.OpRestore, api.UndoRequest{ID: undo.ID})
	}
	if text, err := os.ReadFile(filepath.Join(root, "undone")); string(text) != "a bad turn\n" {
		r.t.Errorf("the stored undo restored %q: %v", text, err)
	}
}

// doSampleTask leaves a worktree with checkpoints, an undo, a review, trusted commands and a landing that stopped.
func (r *rig) doSampleTask() {
	t := r.t
	const script = `git init -q -b main --template= shop && cd shop &&
		git config user.name Test && git config user.email test@example.com &&
		printf 'check = "echo one fails; exit 1"\nteardown = "true"\n' >berth.toml && echo one >file && git add . && git commit -qm first`
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = r.top()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("make a repository: %v: %s", err, out)
	}
	bt.Do(t, r.Client, api.OpTrust, api.TrustRequest{Folder: r.shop(), Texts: []string{"echo one fails; exit 1"}})
	agent := bt.Do(t, r.Client, api.OpNew, api.NewRequest{
		Name: "greet", Cwd: r.shop(), Worktree: "greet", Attempts: "Greet them", Cols: 40, Rows: 5, Command: []string{"cat"},
	})
	turn := func(name, text string) api.Changes {
		bt.Do(t, r.Client, api.OpSetState, api.StateRequest{From: agent.ID, State: api.StateWorking, Text: "Write " + name})
		if err := os.WriteFile(filepath.Join(agent.Cwd, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		bt.Do(t, r.Client, api.OpSetState, api.StateRequest{From: agent.ID, State: api.StateDone, Text: "Written"})
		return bt.Do(t, r.Client, api.OpChanges, api.ChangesRequest{Terminal: agent.ID, Turn: "last"})
	}
	seen := turn("file", "grün\n")
	bt.Do(t, r.Client, api.OpViewed, api.ViewedRequest{Folder: agent.Cwd, To: seen.To, Path: "file", Viewed: true})
	bt.Do(t, r.Client, api.OpReviewed, api.ReviewedRequest{Folder: agent.Cwd, To: seen.To})
	bt.Do(t, r.Client, api.OpAddComment, api.AddCommentRequest{Folder: agent.Cwd, State: seen.From, Path: "file", Line: 1, Removed: true, Text: "Keep it"})
	bt.Do(t, r.Client, api.OpSendComments, api.SendCommentsRequest{Folder: agent.Cwd, Terminal: "1"})
	bt.Do(t, r.Client, api.OpAddComment, api.AddCommentRequest{Folder: agent.Cwd, State: seen.To, Path: "file", Line: 1, Text: "Why green?"})
	bad := turn("undone", "a bad turn\n")
	turn("later", "a good turn\n")
	bt.Do(t, r.Client, api.OpUndoTurn, api.UndoRequest{ID: bad.Turn.ID})
	landed := bt.Do(t, r.Client, api.OpLand, api.LandRequest{WorktreeRef: api.WorktreeRef{Folder: r.shop(), Branch: "greet"}, Message: "Greet them"})
	if landed.Hitch == nil || landed.Hitch.Kind != api.HitchCheckFailed {
		t.Fatalf("the landing should stop at its check: %+v", landed)
	}
}

// packWork zips the repository and its worktree.
func packWork(top string, folders ...string) ([]byte, error) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, folder := range folders {
		err := fs.WalkDir(os.DirFS(top), folder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(filepath.Join(top, name))
			if err != nil {
				return err
			}
			file, err := w.Create(name)
			if err == nil {
				_, err = file.Write(bytes.ReplaceAll(data, []byte(top), []byte(sampleTop)))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return packed.Bytes(), err
}

func unpackWork(file, top string) error {
	packed, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer packed.Close()
	for _, f := range packed.File {
		data, err := fs.ReadFile(packed, f.Name)
		if err == nil {
			err = writeWithFolders(filepath.Join(top, f.Name), bytes.ReplaceAll(data, []byte(sampleTop), []byte(top)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeWithFolders(file string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o644)
}

// replaceInDatabase replaces a text in every column, whatever the format.
func replaceInDatabase(t *testing.T, file, from, to string) {
	db, err := sql.Open("sqlite3", file)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var columns string
	err = db.QueryRow(`SELECT group_concat(t.name || ' ' || c.name || ' ' || c.type, ',')
		FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type IN ('TEXT', 'BLOB')`).Scan(&columns)
	if err != nil {
		t.Fatal(err)
	}
	for column := range strings.SplitSeq(columns, ",") {
		f := strings.Fields(column)
		update := fmt.Sprintf(`UPDATE %[1]q SET %[2]q = CAST(replace(%[2]q, ?1, ?2) AS %[3]s) WHERE instr(CAST(%[2]q AS TEXT), ?1)`, f[0], f[1], f[2])
		if _, err := db.Exec(update, from, to); err != nil {
			t.Fatal(err)
		}
	}
}
