package config

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"
)

// The names below are those that the page's commands/keys.ts reads.
var (
	modifiers = []string{"Ctrl", "Alt", "Shift", "Cmd"}
	namedKeys = strings.Fields(`Space Enter Tab Esc Backspace Delete Insert Home End PageUp PageDown Up Down Left Right
		Pause PrintScreen ScrollLock CapsLock NumLock ContextMenu Clear Help`)
	keyAliases = map[string]string{
		"control": "Ctrl", "option": "Alt", "meta": "Cmd", "super": "Cmd", "command": "Cmd", "escape": "Esc", "return": "Enter",
		"plus": "=", "minus": "-", "arrowup": "Up", "arrowdown": "Down", "arrowleft": "Left", "arrowright": "Right",
	}

	functionKey = regexp.MustCompile(`^F([1-9]|1\d|2[0-4])$`)
	mediaKey    = regexp.MustCompile(`^(AUDIO|MEDIA|BROWSER|LAUNCH)[A-Z0-9]+$`)
	// programKey matches the plain keys and the control characters, which spareKey then excepts from.
	programKey = regexp.MustCompile(`^(Shift\+)?[^+]+$|^Ctrl\+([A-Z[\]\\]|Space)$`)
	spareKey   = regexp.MustCompile(`^(Shift\+)?F\d+$|^Shift\+Insert$`)
)

// The page knows a key by what it types without Shift.
const (
	shiftedKeys   = `~!@#$%^&()_{}|:"?`
	unshiftedKeys = "`1234567" + `90-[]\;'/`
)

// readShortcut returns the one spelling of a shortcut, or why no key press can ever be it.
func readShortcut(written string) (string, error) {
	var held, keys []string
	for part := range strings.SplitSeq(written, "+") {
		name, err := keyName(strings.TrimSpace(part))
		switch {
		case err != nil:
			return "", err
		case name == "Mod" && runtime.GOOS == "darwin":
			held = append(held, "Cmd")
		case name == "Mod":
			held = append(held, "Ctrl", "Shift")
		case slices.Contains(modifiers, name):
			held = append(held, name)
		default:
			keys = append(keys, name)
		}
	}
	if len(keys) != 1 {
		return "", fmt.Errorf("a shortcut has one key after its modifiers, and this has %d", len(keys))
	}
	parts := slices.DeleteFunc(slices.Clone(modifiers), func(m string) bool { return !slices.Contains(held, m) })
	shortcut := strings.Join(append(parts, keys[0]), "+")
	if programKey.MatchString(shortcut) && !spareKey.MatchString(shortcut) {
		return "", errors.New("programs need this key")
	}
	return shortcut, nil
}

func keyName(written string) (string, error) {
	if alias, ok := keyAliases[strings.ToLower(written)]; ok {
		return alias, nil
	}
	names := slices.Concat(modifiers, []string{"Mod"}, namedKeys)
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, written) }); i >= 0 {
		return names[i], nil
	}
	upper := strings.ToUpper(written)
	single := utf8.RuneCountInString(written) == 1
	switch {
	case written == "":
		return "", errors.New(`a name is missing beside a "+" (the + key is "Plus")`)
	case single && strings.Contains(shiftedKeys, written):
		return "", fmt.Errorf("write %s as Shift+%c", written, unshiftedKeys[strings.Index(shiftedKeys, written)])
	case single || functionKey.MatchString(upper) || mediaKey.MatchString(upper):
		return upper, nil
	case strings.ContainsAny(written, " -"):
		return "", fmt.Errorf(`join the keys of %s with "+"`, describe(written))
	}
	return "", fmt.Errorf("no key is called %s%s", describe(written), suggest(written, names))
}
