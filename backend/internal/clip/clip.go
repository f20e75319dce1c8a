// Package clip shortens text between characters.
package clip

import "unicode/utf8"

// To returns the start of text, at most limit bytes long.
func To(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// Marked is To, with an ellipsis where something was left out.
func Marked(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return To(text, limit) + "…"
}
