package link

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ssh itself stops at that depth of Include.
const maxIncludeDepth, maxHosts = 16, 2000

var (
	configLine = regexp.MustCompile(`(?im)^[ \t]*(host|include)[ \t=]+([^#\r\n]*)`)
	configWord = regexp.MustCompile(`"[^"]*"|\S+`)
)

// ConfiguredHosts returns the names, and not the patterns, in the ssh config of dir and those that it includes.
// ssh has no way to list them.
func ConfiguredHosts(dir string) []string {
	hosts, read := []string{}, map[string]bool{}
	var scan func(path string, depth int)
	scan = func(path string, depth int) {
		if read[path] || depth > maxIncludeDepth {
			return
		}
		read[path] = true
		text, _ := os.ReadFile(path) // there need be none
		for _, line := range configLine.FindAllStringSubmatch(strings.TrimPrefix(string(text), "\ufeff"), -1) {
			for _, word := range configWord.FindAllString(line[2], -1) {
				switch word = strings.Trim(word, `"`); {
				case strings.EqualFold(line[1], "include"):
					for _, included := range expand(dir, word) {
						scan(included, depth+1)
					}
				case word != "" && !strings.ContainsAny(word, "*?!") && !slices.Contains(hosts, word) && len(hosts) < maxHosts:
					hosts = append(hosts, word)
				}
			}
		}
	}
	scan(filepath.Join(dir, "config"), 0)
	return hosts
}

func expand(dir, pattern string) []string {
	if rest, inHome := strings.CutPrefix(pattern, "~/"); inHome {
		pattern = filepath.Join(filepath.Dir(dir), rest)
	} else if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(dir, pattern)
	}
	paths, _ := filepath.Glob(pattern) // a bad pattern matches nothing
	return paths
}
