package term

import (
	"berth/backend/api"
	"berth/backend/internal/screen"
)

func extentOf(s *screen.Screen) api.Extent {
	first, top := s.Extent()
	return api.Extent{First: api.Place(first), Top: api.Place(top)}
}

func wireSpan(r screen.Range) api.Span { return api.Span{From: api.Place(r.From), To: api.Place(r.To)} }

func wireScreen(s *screen.Screen) *api.Screen {
	x, y := s.Cursor()
	if s.CursorHidden() {
		y = -1
	}
	modes := s.Modes()
	return &api.Screen{
		Rows: wireRows(s.ScreenRows()), CursorRow: y, CursorColumn: x,
		ApplicationCursor: modes.AppCursor, BracketedPaste: modes.BracketedPaste,
	}
}

func wireRows(rows []screen.Row) []api.ScreenRow {
	wire := make([]api.ScreenRow, len(rows))
	for y, row := range rows {
		wire[y] = api.ScreenRow{Place: api.Place(row.Place), Runs: make([]api.TextRun, len(row.Runs))}
		for i, run := range row.Runs {
			wire[y].Runs[i] = api.TextRun{
				Text: run.Text, Cells: run.Cells, Cluster: run.Cluster, Style: wireStyle(run.Flags), Underline: run.Underline,
				Fg: wireColor(run.Fg), Bg: wireColor(run.Bg), UnderlineColor: wireColor(run.UnderlineColor), Link: run.Link,
			}
		}
	}
	return wire
}

var wireStyles = [...]struct {
	flag  screen.Flags
	style int
}{
	{screen.Bold, api.StyleBold}, {screen.Dim, api.StyleDim}, {screen.Italic, api.StyleItalic},
	{screen.Inverse, api.StyleInverse}, {screen.Invisible, api.StyleInvisible},
	{screen.Strike, api.StyleStrike}, {screen.Overline, api.StyleOverline},
}

func wireStyle(flags screen.Flags) (style int) {
	for _, s := range wireStyles {
		if flags&s.flag != 0 {
			style |= s.style
		}
	}
	return style
}

func wireColor(c screen.Color) int {
	value := int(c & 0xffffff)
	switch {
	case c&screen.ColorRGB != 0:
		return value<<2 | api.ColorRGB
	case c == 0:
		return 0
	case value < 16:
		return value<<2 | api.Color16
	default:
		return value<<2 | api.Color256
	}
}
