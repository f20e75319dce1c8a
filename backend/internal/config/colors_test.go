package config

import (
	"strings"
	"testing"
)

func TestAColourIsReadAsOtherTerminalsWriteIt(t *testing.T) {
	for _, written := range []string{"#11aaff", "#11AAFF", "0x11aaff", "11aaff", "#1af", " #11aaff "} {
		c, err := Load(file(t, "[colors]\nbright_blue = '"+written+"'"))
		if err != nil || c.Colors.BrightBlue != "#11aaff" {
			t.Errorf("%q gives %q, %v", written, c.Colors.BrightBlue, err)
		}
	}
}

func TestWhatIsNoColourIsNamedWithItsLine(t *testing.T) {
	for _, written := range []string{`"blue"`, `"#11aaf"`, `"#11aaff80"`, `112233`, `0x11aaff`, `#11aaff`} {
		_, err := Load(file(t, "[colors]\nred = "+written+"\n"))
		if err == nil || !strings.Contains(err.Error(), "line 2") || !strings.Contains(err.Error(), "in quotes") {
			t.Errorf("%s gives %v", written, err)
		}
	}
}
