package config

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// suggest returns a remark that names the known key closest to a wrong one, or "". It allows for
// a misspelling, and for the right name in the wrong table.
func suggest(wrong string, known []string) string {
	if len(wrong) > 200 {
		return ""
	}
	wrong = strings.ToLower(wrong)
	_, wrongName := splitKey(wrong)
	best, bestScore := "", 0
	for _, key := range known {
		_, name := splitKey(strings.ToLower(key))
		near := levenshtein.ComputeDistance(wrongName, name)
		if near > max(2, len(name)/3) && !strings.HasPrefix(name, wrongName) && !strings.HasPrefix(wrongName, name) {
			continue
		}
		if score := levenshtein.ComputeDistance(wrong, strings.ToLower(key)) + 4*near; best == "" || score < bestScore {
			best, bestScore = key, score
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}
