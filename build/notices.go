//go:build ignore

// Notices prints the licence of everything in Berth's binaries that is not
// Berth's own: Go, the modules linked on any system, and the page's packages.
// It fails on a part without a licence. Run it from the repository's root.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|ofl|unlicense)([-_][\w-]+|[-_][\w-]+\.\d)?(\.(md|txt|markdown|mit|bsd))?$`)

// parts maps a part's name and version to its licence texts.
type parts map[string][]string

func main() {
	log.SetFlags(0)
	all := parts{"SQLite": {"SQLite is in the public domain: https://sqlite.org/copyright.html"}}
	all.addGo()
	all.addPage()

	byText := map[string][]string{}
	var order []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if len(all[name]) == 0 {
			log.Fatalf("no licence was found for %s", name)
		}
		text := strings.Join(all[name], "\n\n- - -\n\n")
		if byText[text] == nil {
			order = append(order, text)
		}
		byText[text] = append(byText[text], name)
	}
	fmt.Println("Berth contains the software and fonts below, each under its own terms.")
	rule := strings.Repeat("=", 78)
	for _, text := range order {
		fmt.Printf("\n%s\n%s\n%s\n\n%s\n", rule, strings.Join(byText[text], "\n"), rule, text)
	}
}

func (p parts) add(name, dir string) {
	texts := p[name]
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if file.IsDir() || !licenceFile.MatchString(file.Name()) {
			continue
		}
		text := strings.TrimSpace(strings.ReplaceAll(string(read(filepath.Join(dir, file.Name()))), "\r\n", "\n"))
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	p[name] = texts
}

func (p parts) addGo() {
	root := strings.TrimSpace(goTool("", "env", "GOROOT"))
	name := "Go " + strings.TrimSpace(goTool("", "env", "GOVERSION"))
	if p.add(name, root); len(p[name]) == 0 {
		p.add(name, filepath.Dir(root)) // Homebrew's layout
	}
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}\n{{end}}{{end}}"
	for _, system := range []string{"linux", "darwin", "windows"} {
		for line := range strings.Lines(goTool(system, "list", "-deps", "-tags", "desktop,production", "-f", format, ".", "./backend/cmd/berth")) {
			if f := strings.Split(strings.TrimSpace(line), "\t"); len(f) == 3 {
				p.add(f[0], f[1])
				// A module may carry others' code, with its licence beside it.
				for dir := f[2]; len(dir) > len(f[1]); dir = filepath.Dir(dir) {
					p.add(f[0], dir)
				}
			}
		}
	}
}

func (p parts) addPage() {
	var lock struct {
		Packages map[string]struct {
			Version, License string
			Dev, DevOptional bool
		}
	}
	if err := json.Unmarshal(read("frontend/package-lock.json"), &lock); err != nil {
		log.Fatal(err)
	}
	for path, pkg := range lock.Packages {
		if path == "" || pkg.Dev || pkg.DevOptional {
			continue
		}
		const folder = "node_modules/"
		name := path[strings.LastIndex(path, folder)+len(folder):] + " " + pkg.Version
		dir := filepath.Join("frontend", path)
		manifest := read(filepath.Join(dir, "package.json"))
		if p.add(name, dir); len(p[name]) == 0 && pkg.License != "" {
			var about struct{ Author any }
			_ = json.Unmarshal(manifest, &about)
			if person, ok := about.Author.(map[string]any); ok {
				about.Author = person["name"]
			}
			text := fmt.Sprintf("Licence: %s, https://spdx.org/licenses/%[1]s.html (the package holds no copy).", pkg.License)
			if about.Author != nil {
				text += fmt.Sprintf("\nAuthor: %v", about.Author)
			}
			p[name] = []string{text}
		}
	}
}

func goTool(system string, args ...string) string {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=1")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("go %s: %v", args[0], err)
	}
	return string(out)
}

func read(path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	return data
}
