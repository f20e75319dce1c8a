package launch

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/windows"
)

// With this variable set, the test binary plays node.exe and prints its arguments.
const echoVariable = "LAUNCH_TEST_ECHO"

func TestMain(m *testing.M) {
	if os.Getenv(echoVariable) != "" {
		_ = json.NewEncoder(os.Stdout).Encode(os.Args[1:])
		return
	}
	m.Run()
}

func echoProgram(t *testing.T, dir, name string) string {
	t.Helper()
	self, err := os.ReadFile(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv(echoVariable, "1")
	return program(t, dir, name, string(self))
}

func echoed(t *testing.T, prepare func(*exec.Cmd), argv, env []string) (got []string) {
	t.Helper()
	path, args, err := Resolve(argv, "", env)
	if err != nil {
		t.Fatal(err)
	}
	cmd := &exec.Cmd{Path: path, Args: args}
	prepare(cmd)
	out, err := cmd.Output()
	if err != nil || json.Unmarshal(out, &got) != nil {
		t.Fatalf("%q printed %q: %v", args, out, err)
	}
	return got
}

func TestArgumentsStayTextThroughAShim(t *testing.T) {
	bin, nodes := filepath.Join(t.TempDir(), "R&D (x86)"), t.TempDir()
	echoProgram(t, nodes, "node.exe")
	echoProgram(t, bin, `node_modules\native\agent.exe`)
	script := program(t, bin, `node_modules\@maker\agent\cli.js`, "")
	prompt := strings.Repeat("say \"hi\" & echo %PATH% | more ^ <é>!\n\\", 300)
	const npm = "SET \"_prog=node\"\r\nendLocal & title %COMSPEC% & \"%_prog%\" "
	for shim, before := range map[string][]string{
		npm + ` "%dp0%\node_modules\@maker\agent\cli.js" %*`:              {script},
		npm + `--no-warnings "%dp0%\node_modules\@maker\agent\cli.js" %*`: {"--no-warnings", script},
		`"%dp0%\node_modules\native\agent.exe"   %*`:                      nil,
		`  node  "%~dp0\node_modules\@maker\agent\cli.js" %*` + "\r\n)":   {script},
	} {
		program(t, bin, "agent", "#!/bin/sh\n")
		program(t, bin, "agent.cmd", "@ECHO off\r\n"+shim+"\r\n")
		got := echoed(t, Hide, []string{"agent", prompt, ""}, []string{"Path=" + bin + ";" + nodes})
		if !slices.Equal(got, append(before, prompt, "")) {
			t.Errorf("%s: got %.60q", shim, got)
		}
	}
}

func TestOtherBatchFilesGetOnlyHarmlessArguments(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my tools")
	batch := program(t, dir, "tool.bat", `@"`+echoProgram(t, dir, "echo.exe")+"\" first %*\r\n")
	if got := echoed(t, Hide, []string{batch, "a b", `app\(auth)\page.tsx:3`}, nil); !slices.Equal(got, []string{"first", "a b", `app\(auth)\page.tsx:3`}) {
		t.Errorf("got %q", got)
	}
	for _, arg := range []string{"a&calc", `"`, "%PATH%", "two\nlines"} {
		if _, _, err := Resolve([]string{batch, arg}, "", nil); err == nil || !strings.Contains(err.Error(), "batch file") {
			t.Errorf("%q: got %v", arg, err)
		}
	}
}

func TestDetachedProgramKeepsItsPipe(t *testing.T) {
	if got := echoed(t, Detach, []string{echoProgram(t, t.TempDir(), "echo.exe"), "ready"}, nil); !slices.Equal(got, []string{"ready"}) {
		t.Errorf("got %q", got)
	}
}

func TestGitBashIsFoundAndIsALoginShell(t *testing.T) {
	root := t.TempDir()
	bash := program(t, root, `bin\bash.exe`, "")
	t.Setenv("PATH", filepath.Dir(program(t, root, `cmd\git.exe`, "")))
	if got := Shell("bash"); !slices.Equal(got, []string{bash, "--login", "-i"}) || !slices.Contains(Shells(), bash) {
		t.Errorf("got %q among %q", got, Shells())
	}
}

func TestLoginPathDoesNotDependOnOurs(t *testing.T) {
	t.Setenv("PATH", `C:\bare`)
	if path := LoginPath(t.Context(), ""); !strings.Contains(strings.ToLower(path), `\system32`) {
		t.Errorf("got %q", path)
	}
}

func TestPrivateDirClosesAnOpenFolder(t *testing.T) {
	dir := t.TempDir()
	everyone, err := windows.SecurityDescriptorFromString("D:(A;OICI;FA;;;WD)")
	if err != nil {
		t.Fatal(err)
	}
	list, _, _ := everyone.DACL()
	if err := windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, list, nil); err != nil {
		t.Fatal(err)
	}
	before, _ := IsPrivate(dir)
	if err := PrivateDir(dir); err != nil {
		t.Fatal(err)
	}
	if after, err := IsPrivate(dir); before || !after {
		t.Errorf("private before: %v, after: %v, %v", before, after, err)
	}
}
