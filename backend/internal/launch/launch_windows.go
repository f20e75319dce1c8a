package launch

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Detach makes cmd outlive its parent, its console and, where the job allows
// it, its parent's job. Call it last before Start.
func Detach(cmd *exec.Cmd) {
	// cmd.exe with no console would open a window for each program that it runs.
	if strings.EqualFold(cmd.Path, commandPrompt()) {
		Hide(cmd)
	} else {
		addFlags(cmd, windows.DETACHED_PROCESS)
	}
	addFlags(cmd, windows.CREATE_NEW_PROCESS_GROUP)
	// Asking to leave a job that forbids it fails the start.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	err := windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil)
	if err == nil && limits.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0 {
		addFlags(cmd, windows.CREATE_BREAKAWAY_FROM_JOB)
	}
}

// Hide keeps cmd from opening a console window. Its children share its hidden console.
func Hide(cmd *exec.Cmd) { addFlags(cmd, windows.CREATE_NO_WINDOW) }

func addFlags(cmd *exec.Cmd, flags uint32) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= flags
}

// PrivateDir creates the folder if need be and closes it to other users: only
// this user and the system may enter, and what is put in it inherits that.
func PrivateDir(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	// Setting the list visits every file below, so it is not done at each start.
	if private, _ := IsPrivate(path); private {
		return nil
	}
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;" + user.User.Sid.String() + ")(A;OICI;FA;;;SY)")
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	err = windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT,
		windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil)
	if err != nil {
		return &os.PathError{Op: "make private", Path: path, Err: err}
	}
	return nil
}

// IsPrivate reports whether the folder is closed to other users.
func IsPrivate(path string) (bool, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return false, err
	}
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return false, &os.PathError{Op: "read access list", Path: path, Err: err}
	}
	list, _, err := descriptor.DACL()
	if err != nil || list == nil { // no list at all admits everyone
		return false, nil
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(list, i, &entry); err != nil {
			return false, err
		}
		who := (*windows.SID)(unsafe.Pointer(&entry.SidStart))
		if entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE && !slices.Contains([]string{user.User.Sid.String(), "S-1-5-18"}, who.String()) {
			return false, nil
		}
	}
	return true, nil
}

func open(target string) error {
	file, err := windows.UTF16PtrFromString(target)
	if err != nil {
		return err
	}
	return windows.ShellExecute(0, nil, file, nil, nil, windows.SW_SHOWNORMAL)
}

// Umask is 0, as Windows has none.
func Umask() int { return 0 }
