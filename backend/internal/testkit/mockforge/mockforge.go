// Package mockforge is as much of GitHub as git and the real gh need to push, and to open and follow
// pull requests. It listens on loopback, as their proxy, and passes nothing on: with [Forge.Env] they
// can reach no other host.
package mockforge

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// The forge's repository, and a fork of it. gh speaks plain HTTP to this one host name.
const (
	host    = "github.localhost"
	URL     = "http://" + host + "/acme/shop.git"
	ForkURL = "http://" + host + "/me/shop.git"
	token   = "made-up-token"
)

// A Pull is a pull request.
type Pull struct {
	Number      int
	Owner       string // of the repository that Head is in
	Head, Base  string
	Title, Body string
	State       string            // OPEN, MERGED or CLOSED
	Checks      map[string]string // by name: SUCCESS, FAILURE, or "" for one that runs
	commit      string            // once it has ended
}

// Forge is a running forge.
type Forge struct {
	dir, git string
	server   *httptest.Server

	mu     sync.Mutex
	pulls  []*Pull
	lists  int
	strays []string
}

// Start runs a forge whose two repositories are empty, and lie in dir.
func Start(dir string) (f *Forge, err error) {
	f = &Forge{dir: dir}
	if f.git, err = exec.LookPath("git"); err != nil {
		return nil, err
	}
	for _, owner := range []string{"acme", "me"} {
		if out, err := exec.Command(f.git, "init", "--bare", "-b", "main", f.Folder(owner)).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("make a repository: %w: %s", err, out)
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST api."+host+"/graphql", f.graphQL)
	mux.Handle(host+"/", &cgi.Handler{
		Path: f.git, Args: []string{"http-backend"}, Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"},
	})
	mux.HandleFunc("127.0.0.1/pulls/", f.control)
	f.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern != "" && r.Method != http.MethodConnect {
			mux.ServeHTTP(w, r)
			return
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.strays = append(f.strays, r.Method+" "+r.Host+r.URL.Path)
		http.Error(w, "the mock forge passes nothing on", http.StatusForbidden)
	}))
	return f, nil
}

// Close stops the forge.
func (f *Forge) Close() { f.server.Close() }

// Address is where the forge listens.
func (f *Forge) Address() string { return f.server.URL }

// Folder is the bare repository of "acme", or of "me".
func (f *Forge) Folder(owner string) string { return filepath.Join(f.dir, owner, "shop.git") }

// Env has the variables that send git and gh to this forge and nowhere else, with none of the user's accounts.
func (f *Forge) Env() []string {
	env := []string{
		"GH_HOST=" + host, "GH_TOKEN=" + token, "GH_ENTERPRISE_TOKEN=" + token, "GITHUB_TOKEN=", "GITHUB_ENTERPRISE_TOKEN=", "GH_REPO=",
		"GH_CONFIG_DIR=" + filepath.Join(f.dir, "gh"), "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=0", "NO_PROXY=", "no_proxy=",
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		env = append(env, name+"="+f.Address(), strings.ToLower(name)+"="+f.Address())
	}
	return env
}

// Pulls returns the pull requests, oldest first.
func (f *Forge) Pulls() (all []Pull) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.pulls {
		all = append(all, *p)
	}
	return all
}

// Lists counts how often pull requests were listed.
func (f *Forge) Lists() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.lists
}

// Strays returns the requests that were for something else, and were refused.
func (f *Forge) Strays() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.strays
}

// SetChecks replaces a pull request's Checks.
func (f *Forge) SetChecks(number int, checks map[string]string) error {
	return f.change(number, func(p *Pull) error {
		p.Checks = checks
		return nil
	})
}

// Merge squashes a pull request of the repository's own into its base.
func (f *Forge) Merge(number int) error {
	return f.change(number, func(p *Pull) error {
		tree, err := f.run("acme", "merge-tree", "--write-tree", p.Base, p.Head)
		if err != nil {
			return err
		}
		commit, err := f.run("acme", "-c", "user.name=Forge", "-c", "user.email=forge@example.com", "commit-tree", "--no-gpg-sign", "-p", p.Base, "-m", p.Title, tree)
		if err != nil {
			return err
		}
		p.commit, p.State = f.tip(p), "MERGED"
		_, err = f.run("acme", "update-ref", "refs/heads/"+p.Base, commit)
		return err
	})
}

func (f *Forge) change(number int, change func(*Pull) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if number < 1 || number > len(f.pulls) {
		return fmt.Errorf("there is no pull request %d", number)
	}
	return change(f.pulls[number-1])
}

func (f *Forge) run(owner string, args ...string) (string, error) {
	out, err := exec.Command(f.git, append([]string{"--git-dir", f.Folder(owner)}, args...)...).Output()
	return strings.TrimSpace(string(out)), err
}

// tip returns a pull request's last commit, or "" if its branch was never pushed.
func (f *Forge) tip(p *Pull) string {
	if p.commit != "" {
		return p.commit
	}
	commit, _ := f.run(p.Owner, "rev-parse", "--verify", "--quiet", "refs/heads/"+p.Head)
	return commit
}

// control is for whoever is not in this process. It answers with Pulls.
//
//	GET /pulls/    POST /pulls/1/merge    POST /pulls/1/checks {"lint": "FAILURE"}
func (f *Forge) control(w http.ResponseWriter, r *http.Request) {
	which, verb, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/pulls/"), "/")
	number, _ := strconv.Atoi(which)
	var err error
	switch verb {
	case "merge":
		err = f.Merge(number)
	case "checks":
		var checks map[string]string
		if err = json.NewDecoder(r.Body).Decode(&checks); err == nil {
			err = f.SetChecks(number, checks)
		}
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(f.Pulls())
}
