package config

import (
	"strings"
	"testing"
)

func TestABindingWithoutEffectIsNamedAndTheRestOfTheFileApplies(t *testing.T) {
	for line, want := range map[string]string{
		`"palette.open" = "Ctrl+Shift+Spcae"`: `no key is called "Spcae" (did you mean "Space"?)`,
		`"palette.open" = "Crtl+Shift+K"`:     `no key is called "Crtl" (did you mean "Ctrl"?)`,
		`"palette.open" = "Ctrl+F25"`:         `no key is called "F25"`,
		`"palette.open" = "Ctrl-Shift-K"`:     `with "+"`,
		`"palette.open" = "Ctrl++"`:           `"Plus"`,
		`"palette.open" = "Ctrl+Shift"`:       "this has 0",
		`"palette.open" = "Ctrl+K+J"`:         "this has 2",
		`"palette.open" = "Ctrl+?"`:           "write ? as Shift+/",
		`"palette.open" = "Ctrl+R"`:           "programs need this key",
		`"palette.open" = "alt + control+n"`:  `"agent.new" has this key`,
		`"pallete.open" = "Ctrl+Shift+K"`:     `no command has this id (did you mean "palette.open"?)`,
		`palette.opne = ""`:                   `no command has this id (did you mean "palette.open"?)`,
	} {
		c, err := Load(file(t, "[keys]\n\"agent.new\" = \"Ctrl+Alt+N\"\n"+line+"\n[appearance]\nfont_size = 20\n"))
		if err != nil || c.Appearance.FontSize != 20 || len(c.DeadKeys) != 1 || c.DeadKeys[0].Line != 3 ||
			!strings.Contains(c.DeadKeys[0].Text, want) {
			t.Errorf("%s gives %+v, %v", line, c.DeadKeys, err)
		}
	}
}

func TestShortcutsThatWorkGetNoWarning(t *testing.T) {
	for _, shortcut := range []string{"", "Mod+k", "shift + control+space", "F2", "Shift+Insert", "Super+Plus", "Ctrl+-", "Alt+ArrowUp", "Ctrl+Alt+<", "Ctrl+Alt+é"} {
		c, err := Load(file(t, "[keys]\n\"tab.new\" = \""+shortcut+"\""))
		if err != nil || c.DeadKeys != nil {
			t.Errorf("%q gives %+v, %v", shortcut, c.DeadKeys, err)
		}
	}
}
