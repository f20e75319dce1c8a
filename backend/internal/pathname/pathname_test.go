package pathname

import (
	"testing"
	"unicode/utf8"
)

func TestEveryPathComesBackFromItsText(t *testing.T) {
	for path, want := range map[string]string{
		"café.txt":      "café.txt",
		`"quoted"`:      `"quoted"`,
		"caf\xe9.txt":   `"caf\xe9.txt"`,
		`"caf\xe9.txt"`: `"\"caf\\xe9.txt\""`,
	} {
		if text := Text(path); text != want || !utf8.ValidString(text) || Raw(text) != path {
			t.Errorf("%q is written %s, and read as %q", path, text, Raw(text))
		}
	}
}
