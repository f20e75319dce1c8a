package agent

import (
	"iter"
	"slices"
	"strings"
)

// An argument is a flag with its values, or else one word, which has no flag.
type argument struct {
	flag  string
	words []string
}

// arguments parts args as the agent would, as far as any "--".
func (a *Adapter) arguments(args []string) iter.Seq[argument] {
	declared := func(flag string) bool { return slices.Contains(a.Flags, flag) || slices.Contains(a.OtherFlags, flag) }
	isValue := func(i int) bool { return i < len(args) && !strings.HasPrefix(args[i], "-") }
	return func(yield func(argument) bool) {
		for i := 0; i < len(args) && args[i] != "--"; {
			flag, _, joined := strings.Cut(args[i], "=")
			end := i + 1
			switch {
			case isValue(i):
				flag = ""
			case joined:
			case declared(flag + "..."):
				for isValue(end) {
					end++
				}
			// One that is kept must have its value, which may be a text that begins with a dash.
			case declared(flag+"=") && isValue(end), slices.Contains(a.Flags, flag+"=") && end < len(args):
				end++
			}
			if !yield(argument{flag, args[i:end]}) {
				return
			}
			i = end
		}
	}
}

// isBatch reports whether the agent holds no conversation in the terminal with these arguments. Only
// the first plain word can be a subcommand, and "*" stands for any.
func (a *Adapter) isBatch(args []string) bool {
	first := true
	for arg := range a.arguments(args) {
		if arg.flag == "" && first && (slices.Contains(a.Batch, arg.words[0]) || slices.Contains(a.Batch, "*")) {
			return true
		}
		if slices.Contains(a.Batch, arg.flag) {
			return true
		}
		first = first && arg.flag != ""
	}
	return false
}

// mentions reports whether args hold one of flags.
func (a *Adapter) mentions(args []string, flags ...string) bool {
	for arg := range a.arguments(args) {
		if slices.Contains(flags, arg.flag) {
			return true
		}
	}
	return false
}

// keep returns the flags of args that a resumed conversation needs. A first prompt is never among them.
func (a *Adapter) keep(args []string) (kept []string) {
	for arg := range a.arguments(args) {
		if arg.flag != "" && slices.ContainsFunc(a.Flags, func(flag string) bool { return strings.TrimRight(flag, "=.") == arg.flag }) {
			kept = append(kept, arg.words...)
		}
	}
	return kept
}

// fill returns args with value in place of name.
func fill(args []string, name, value string) []string {
	filled := make([]string, len(args))
	for i, arg := range args {
		filled[i] = strings.ReplaceAll(arg, name, value)
	}
	return filled
}
