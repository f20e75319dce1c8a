package window

import (
	"runtime"
	"slices"
	"strings"
)

// MenuItem is a command of the page's, as frontend/src/api/desktop.ts describes it.
type MenuItem struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Menu  string `json:"menu"`
	Group string `json:"group"`
	Key   string `json:"key"`
}

// Menu is one menu of the menu bar.
type Menu struct {
	Title   string
	Entries []Entry
}

// Entry is a line of a Menu. The zero Entry is a separator.
type Entry struct {
	Label string
	// Key is only shown. The page handles keys, so that none is taken from a program or acts twice.
	Key string
	Run func() // may block
}

// SetMenu shows the page's commands in the menu bar.
func (w *Window) SetMenu(items []MenuItem) {
	toolkit := w.ui()
	w.mu.Lock()
	defer w.mu.Unlock()
	// Rebuilding would close a menu that is open.
	if !slices.Equal(items, w.items) {
		w.items = items
		toolkit.SetMenus(w.menus(items))
	}
}

// menus puts the window's own entries at the end of the first menu. They work without a page.
func (w *Window) menus(items []MenuItem) []Menu {
	menus := arrange(items, func(id string) { w.ui().Emit("command", id) })
	if len(menus) == 0 {
		menus = []Menu{{Title: "File"}}
	} else {
		menus[0].Entries = append(menus[0].Entries, Entry{})
	}
	keys := map[string]string{}
	for _, item := range items {
		keys[item.ID] = item.Key
	}
	own := []Entry{
		{Label: "Reload window", Run: w.reload},
		{},
		{Label: stopAll + "…", Key: keys["window.quit_and_stop"], Run: w.QuitAndStop},
	}
	if runtime.GOOS != "darwin" { // where the application's menu has it
		own = append(own, Entry{Label: "Quit", Key: keys["window.quit"], Run: w.Quit})
	}
	menus[0].Entries = append(menus[0].Entries, own...)
	return menus
}

func arrange(items []MenuItem, run func(id string)) []Menu {
	var menus []Menu
	lastGroup := map[string]string{}
	for _, item := range items {
		if item.Menu == "" { // it only gives the key of one of the window's own entries
			continue
		}
		i := slices.IndexFunc(menus, func(m Menu) bool { return m.Title == item.Menu })
		if i < 0 {
			i, menus = len(menus), append(menus, Menu{Title: item.Menu})
		} else if lastGroup[item.Menu] != item.Group {
			menus[i].Entries = append(menus[i].Entries, Entry{})
		}
		lastGroup[item.Menu] = item.Group
		menus[i].Entries = append(menus[i].Entries, Entry{item.Label, item.Key, func() { run(item.ID) }})
	}
	return menus
}

// BoundOnMac reports whether a menu of macOS may bind a shortcut. The page sees a key first, and the menus
// get those that it lets pass: one without Cmd may be a program's, and the system's Edit menu needs its own.
func BoundOnMac(key string) bool {
	return strings.Contains(key, "Cmd+") && !slices.Contains([]string{"Cmd+Z", "Shift+Cmd+Z", "Cmd+X", "Cmd+C", "Cmd+V", "Cmd+A"}, key)
}
