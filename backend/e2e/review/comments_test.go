//go:build unix

package review

import (
	"strings"
	"testing"

	"berth/backend/api"
)

func (d *desk) listed(r api.ChangesRequest) string {
	r.Terminal = d.id
	var names []string
	for _, f := range do(d, api.OpChanges, r).Files {
		if f.Viewed {
			f.Path += " (viewed)"
		}
		names = append(names, f.Path)
	}
	return strings.Join(names, ", ")
}

func TestACommentOutlastsTheHostAndStaysOnItsLine(t *testing.T) {
	d := newDesk(t)
	d.write("f.go", "a\nreturn nil\nb\nreturn nil\n", "file", "two\n")
	seen := do(d, api.OpChanges, api.ChangesRequest{Folder: d.root})
	second := api.AddCommentRequest{Folder: d.root, State: seen.To, Path: "f.go", Line: 4, Text: "Why nil?", Key: "k"}
	id := do(d, api.OpAddComment, second).ID
	do(d, api.OpAddComment, second)
	do(d, api.OpAddComment, api.AddCommentRequest{Folder: d.root, State: seen.From, Path: "file", Line: 1, Removed: true, Text: "Keep it"})
	do(d, api.OpAddComment, api.AddCommentRequest{Folder: d.root, State: seen.To, Path: "file", Line: 1})
	d.write("f.go", "x\ny\na\nreturn nil\nb\nreturn nil\n", "file", "three\n")
	d.git("gc", "--prune=now")
	d.Must("host", "restart")

	send := api.SendCommentsRequest{Folder: d.root, Terminal: d.id}
	want := "Please address these review comments on your changes.\n\nf.go:6\n> return nil\nWhy nil?\n\nfile:1 (removed line)\n> one\nKeep it"
	if sent := do(d, api.OpSendComments, send); sent.Text != want || do(d, api.OpSendComments, send).Count != 0 {
		t.Errorf("sent, perhaps twice:\n%s", sent.Text)
	}
	do(d, api.OpChangeComment, api.ChangeCommentRequest{ID: id, Text: "Still nil"})
	all := do(d, api.OpComments, api.CommentsRequest{Folder: d.root})
	if len(all) != 3 || all[0].Sent || all[0].Line != 6 || all[0].Outdated || !all[1].Sent || !all[2].Outdated || all[2].Code != "two" {
		t.Fatalf("%+v", all)
	}
	do(d, api.OpResolve, api.ResolveRequest{IDs: []string{all[0].ID, all[1].ID, all[2].ID, all[2].ID}})
	d.expectNoRefs()
}

func TestWhatWasViewedOrReviewedComesBackOnlyWhenItChanges(t *testing.T) {
	d := newDesk(t)
	main := *d
	d.id = d.Must("new", "--worktree", "work", "--", "cat")
	d.root = do(d, api.OpShow, api.Ref{Terminal: d.id}).Cwd
	d.write("a", "a\n", "b", "b\n")
	seen := do(d, api.OpChanges, api.ChangesRequest{Folder: d.root})
	for _, path := range []string{"a", "b"} {
		do(d, api.OpViewed, api.ViewedRequest{Folder: d.root, To: seen.To, Path: path, Viewed: true})
	}
	do(d, api.OpReviewed, api.ReviewedRequest{Folder: d.root, To: seen.To})
	d.git("add", "-A")
	d.git("commit", "-m", "Work")
	main.write("theirs", "from the base\n")
	main.git("add", "-A")
	main.git("commit", "-m", "Theirs")
	d.git("merge", "--no-edit", "main")
	turn := d.turn("b", "changed\n")
	d.write("c", "c\n")
	for want, r := range map[string]api.ChangesRequest{"a (viewed), b, c": {}, "b, c": {Unreviewed: true}, "b": {Turn: "last"}} {
		if got := d.listed(r); got != want {
			t.Errorf("%+v lists %s, want %s", r, got, want)
		}
	}
	if diff := do(d, api.OpDiff, api.DiffRequest{ChangesRequest: api.ChangesRequest{Terminal: d.id, Turn: turn.ID}, Path: "b"}); diff.Hunks != "@@ -1 +1 @@\n-b\n+changed\n" {
		t.Errorf("the turn's diff: %+v", diff)
	}
}
