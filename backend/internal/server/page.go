package server

import (
	"io/fs"
	"net/http"
)

// NoPage is what a build without the page says in its place.
const NoPage = "this berth was built without its page: run `make build`, or `npm ci && npm run build` in frontend/ " +
	"and build berth again, and then `berth host restart`"

// pageHandler needs no token: the page is the same for everyone, and gets its token from its URL.
func pageHandler(page fs.FS, hosts []string) http.Handler {
	policy := "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; " +
		"connect-src 'self' ws://" + hosts[0] + " ws://" + hosts[1] + "; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page == nil {
			http.Error(w, NoPage, http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-cache")
		http.FileServerFS(page).ServeHTTP(w, r)
	})
}
