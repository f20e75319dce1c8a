package config

import (
	"regexp"
	"strings"

	"berth/backend/api"
)

func colors(c *api.ColorSettings) []option {
	return []option{
		color("colors.foreground", &c.Foreground),
		color("colors.background", &c.Background),
		color("colors.cursor", &c.Cursor),
		color("colors.black", &c.Black),
		color("colors.red", &c.Red),
		color("colors.green", &c.Green),
		color("colors.yellow", &c.Yellow),
		color("colors.blue", &c.Blue),
		color("colors.magenta", &c.Magenta),
		color("colors.cyan", &c.Cyan),
		color("colors.white", &c.White),
		color("colors.bright_black", &c.BrightBlack),
		color("colors.bright_red", &c.BrightRed),
		color("colors.bright_green", &c.BrightGreen),
		color("colors.bright_yellow", &c.BrightYellow),
		color("colors.bright_blue", &c.BrightBlue),
		color("colors.bright_magenta", &c.BrightMagenta),
		color("colors.bright_cyan", &c.BrightCyan),
		color("colors.bright_white", &c.BrightWhite),
	}
}

// Other terminals' themes write a colour with "#", with "0x" or with neither.
var hexColor = regexp.MustCompile(`^(?:#|0x)?([0-9a-f]{6})$|^#([0-9a-f])([0-9a-f])([0-9a-f])$`)

// color keeps a colour in one spelling, "#rrggbb".
func color(key string, field *string) option {
	return bind(key, field, "", func(value any) (string, error) {
		s, isText := value.(string)
		s = strings.ToLower(strings.TrimSpace(s))
		switch {
		case isText && s == "":
			return "", nil
		case !hexColor.MatchString(s):
			return "", mustBe(`a colour in quotes, such as "#1e90ff"`, value)
		}
		return hexColor.ReplaceAllString(s, "#$1$2$2$3$3$4$4"), nil
	})
}
