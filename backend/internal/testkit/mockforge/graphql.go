package mockforge

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

type object = map[string]any

// query is a request of gh's. It is told from the others by its name, and gets every field that it might want.
type query struct {
	Query     string
	Variables struct {
		HeadBranch, HeadRefName string
		States                  []string
		Input                   struct{ BaseRefName, HeadRefName, Title, Body string }
	}
}

func (f *Forge) graphQL(w http.ResponseWriter, r *http.Request) {
	var q query
	if !strings.HasSuffix(r.Header.Get("Authorization"), " "+token) || json.NewDecoder(r.Body).Decode(&q) != nil {
		http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	data, err := f.answer(q)
	answer := object{"data": data}
	if err != nil {
		answer["errors"] = []object{{"message": err.Error()}}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}

func (f *Forge) answer(q query) (object, error) {
	repository := object{"id": "R1", "name": "shop", "owner": object{"login": "acme"}, "viewerPermission": "WRITE", "defaultBranchRef": object{"name": "main"}}
	switch named := func(name string) bool { return strings.Contains(q.Query, " "+name) }; {
	case named("PullRequestList"):
		f.lists++
		return f.list(q.Variables.HeadBranch, nil), nil
	case named("PullRequestForBranch"):
		return f.list(q.Variables.HeadRefName, q.Variables.States), nil
	case named("PullRequestCreate"):
		return f.create(q)
	case named("RepositoryInfo"):
		return object{"repository": repository}, nil
	case named("RepositoryNetwork"):
		return object{"viewer": object{"login": "me"}, "repo_000": repository}, nil
	}
	return nil, fmt.Errorf("the mock forge does not know %.100q", q.Query)
}

func (f *Forge) list(branch string, states []string) object {
	nodes := []object{}
	for _, p := range slices.Backward(f.pulls) {
		if p.Head == branch && (len(states) == 0 || slices.Contains(states, p.State)) {
			nodes = append(nodes, f.describe(p))
		}
	}
	return object{"repository": object{"pullRequests": object{"totalCount": len(nodes), "nodes": nodes}}}
}

func (f *Forge) create(q query) (object, error) {
	in := q.Variables.Input
	p := &Pull{Number: len(f.pulls) + 1, Owner: "acme", Head: in.HeadRefName, Base: in.BaseRefName, Title: in.Title, Body: in.Body, State: "OPEN"}
	if owner, branch, ofFork := strings.Cut(p.Head, ":"); ofFork {
		p.Owner, p.Head = owner, branch
	}
	if f.tip(p) == "" || f.tip(&Pull{Owner: "acme", Head: p.Base}) == "" {
		return nil, errors.New("both the head and the base must be branches")
	}
	if slices.ContainsFunc(f.pulls, func(o *Pull) bool { return o.State == "OPEN" && o.Owner == p.Owner && o.Head == p.Head }) {
		return nil, errors.New("that branch has a pull request")
	}
	f.pulls = append(f.pulls, p)
	return object{"createPullRequest": object{"pullRequest": f.describe(p)}}, nil
}

func (f *Forge) describe(p *Pull) object {
	checks := []object{}
	for _, name := range slices.Sorted(maps.Keys(p.Checks)) {
		check := object{"__typename": "CheckRun", "name": name, "status": "COMPLETED", "conclusion": p.Checks[name]}
		if p.Checks[name] == "" {
			check["status"] = "IN_PROGRESS"
		}
		checks = append(checks, check)
	}
	return object{
		"id": fmt.Sprint("P", p.Number), "number": p.Number, "url": fmt.Sprintf("http://%s/acme/shop/pull/%d", host, p.Number),
		"title": p.Title, "state": p.State, "baseRefName": p.Base, "headRefName": p.Head, "headRefOid": f.tip(p),
		"isCrossRepository": p.Owner != "acme", "headRepositoryOwner": object{"login": p.Owner},
		"statusCheckRollup": object{"nodes": []object{{"commit": object{"statusCheckRollup": object{"contexts": object{"nodes": checks}}}}}},
	}
}
