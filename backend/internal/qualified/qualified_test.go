package qualified

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"berth/backend/api"
)

func TestOnlyANameBeforeAColonIsAMachine(t *testing.T) {
	for ref, want := range map[string]string{
		"build:3": "build", "build:/srv/a:b": "build", "a:~": "a", "3": "", "/srv/a:b": "", `C:\src`: "", ":3": "", "~/a:b": "",
	} {
		if machine, rest := Split(ref); machine != want || Join(machine, rest) != ref {
			t.Errorf("%q is %q and %q", ref, machine, rest)
		}
	}
}

func TestIDsAndFoldersAreQualifiedAndNoOtherText(t *testing.T) {
	type all struct {
		Turns   []api.Turn
		Message *api.Message
		Git     map[string]api.GitStatus `machine:"ref"`
	}
	got := all{
		[]api.Turn{{ID: "1", Terminal: "2", Prompt: "3", Files: []string{"a"}, Checkpoint: api.Checkpoint{Root: "/r"}}},
		&api.Message{ID: "4", To: "5", Thread: new("6"), Text: "7"},
		map[string]api.GitStatus{"8": {Root: "/r", Branch: "b"}},
	}
	want := all{
		[]api.Turn{{ID: "m:1", Terminal: "m:2", Prompt: "3", Files: []string{"a"}, Checkpoint: api.Checkpoint{Root: "m:/r"}}},
		&api.Message{ID: "m:4", To: "m:5", Thread: new("m:6"), Text: "7"},
		map[string]api.GitStatus{"m:8": {Root: "m:/r", Branch: "b"}},
	}
	if Qualify(&got, "m"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

// A request with an untagged id or folder would be run here, whichever machine it is about.
func TestEachIDAndFolderOfTheAPIIsTagged(t *testing.T) {
	refs := []string{"ID", "IDs", "Terminal", "Terminals", "Turn", "Folder", "Root", "Project", "Cwd"}
	neverAbroad := []string{"LoginPrompt", "AnswerRequest", "LastScreen", "WorktreeSettings"}
	files, _ := filepath.Glob("../../api/*.go")
	seen := 0
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		var owner string
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				owner = spec.Name.Name
			}
			field, ok := node.(*ast.Field)
			if !ok || field.Tag == nil || len(field.Names) == 0 || slices.Contains(neverAbroad, owner) {
				continue
			}
			if strings.HasSuffix(types.ExprString(field.Type), "string") && slices.Contains(refs, field.Names[0].Name) {
				seen++
				if !strings.Contains(field.Tag.Value, "machine:") {
					t.Errorf("%s.%s has no machine tag", owner, field.Names[0].Name)
				}
			}
		}
	}
	if seen == 0 {
		t.Error("no field was read")
	}
}
