package agent

import "testing"

func TestAProgramIsCalledWhatAPersonTyped(t *testing.T) {
	for want, args := range map[string][]string{
		"vim":       {"/usr/bin/vim", "notes"},
		"npm":       {"npm run dev"},
		"vite":      {"node", "/my shop/node_modules/.bin/vite"},
		"manage.py": {"python3", "manage.py", "runserver"},
		"python3":   {"python3", "-m", "http.server"},
		"":          {"/opt/berth", "ask"},
	} {
		if got := ProgramName(args); got != want {
			t.Errorf("%q is called %q, not %q", args, got, want)
		}
	}
}
