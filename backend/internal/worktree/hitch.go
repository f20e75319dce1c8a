package worktree

import (
	"fmt"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/pathname"
)

// A Hitch is a step's refusal, as an error.
type Hitch struct{ api.Hitch }

func (h *Hitch) Error() string { return h.Message }

// Hitchf returns a Hitch. Whoever takes the step says which it was.
func Hitchf(kind api.HitchKind, format string, args ...any) *Hitch {
	return &Hitch{api.Hitch{Kind: kind, Message: fmt.Sprintf(format, args...), Files: firstNames(nil)}}
}

func (h *Hitch) naming(files []string) *Hitch {
	h.Files = firstNames(files)
	return h
}

func (h *Hitch) showing(d deed) *Hitch {
	h.Output = d.printed
	return h
}

// fileList is the end of a Prompt.
func (h *Hitch) fileList() string {
	if h.Files.Total == 0 {
		return ""
	}
	return "\n\nFiles:\n- " + strings.Join(h.Files.Names[:min(len(h.Files.Names), 50)], "\n- ")
}

func hookHitch(what string, d deed) *Hitch {
	h := Hitchf(api.HitchHook, "A git hook refused the %s.", what).showing(d)
	h.Prompt = "A git hook refused the " + what + " of the work in this worktree. Fix what it reports, and commit. " +
		"Do not skip or change the hook, and do not push. It printed:\n\n" + d.printed
	return h
}

// shellWord quotes a ref's name, which may have characters that a shell would act on.
func shellWord(name string) string {
	if !strings.ContainsAny(name, "!\"#$&'();<>`{|}") {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

const maxNamed = 200

// firstNames counts all, and gives the first few as text.
func firstNames(all []string) api.Names {
	return api.Names{Names: pathname.Texts(all[:min(len(all), maxNamed)]), Total: len(all)}
}
