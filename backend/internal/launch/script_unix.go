//go:build unix

package launch

// Script returns the command that runs a text in the configured shell, or else the user's. A
// configured program that is no shell, such as tmux, is passed over.
func Script(configured, text string) []string {
	if !isShell(configured) {
		configured = userShell()
	}
	return []string{configured, "-c", text}
}
