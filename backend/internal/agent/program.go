package agent

import (
	"strings"

	"berth/backend/internal/clip"
)

// ProgramName is what a person calls the process with these arguments: a script's name, and not its
// interpreter's. It is "" for Berth's own commands.
func ProgramName(args []string) string {
	if len(args) > 1 && isInterpreter(args[0]) && !strings.HasPrefix(args[1], "-") {
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	// npm and others write a whole title over their first argument.
	word, _, _ := strings.Cut(args[0], " ")
	if strings.ContainsAny(word, `/\`) {
		word = args[0]
	}
	if name := commandName(word); name != "berth" && name != "." {
		return clip.To(Summary(name), 40)
	}
	return ""
}
