package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheManualGivesEveryDefault(t *testing.T) {
	manual := strings.ReplaceAll(contents(t, "../../../docs/config.md"), "\r", "")
	c := Default()
	rows := map[string]string{}
	for _, o := range options(&c) {
		name := o.key
		if strings.HasPrefix(name, "recovery.") {
			name, _ = splitKey(name)
		}
		if color, ok := strings.CutPrefix(name, "colors."); ok {
			if !strings.Contains(manual, "`"+color+"`") {
				t.Errorf("docs/config.md lacks the colour %s", color)
			}
			continue
		}
		rows[name] += fmt.Sprintf(" `%s` |", literal(o.get()))
	}
	for name, defaults := range rows {
		if row := "| `" + name + "` |" + defaults; !strings.Contains(manual, row) {
			t.Errorf("docs/config.md lacks %s", row)
		}
	}
	_, example, _ := strings.Cut(manual, "```toml\n")
	example, _, _ = strings.Cut(example, "```")
	if c, err := Load(file(t, example)); err != nil || c.Appearance.FontSize != 14 {
		t.Errorf("its example gives %+v, %v", c.Appearance, err)
	}
}
