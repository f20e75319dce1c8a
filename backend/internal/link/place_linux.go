package link

import (
	"crypto/sha256"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Place is the same for every way to one data folder, until its machine boots again, and "" if it is not known.
// Nothing in the folder would do, as machines that are made from one image have the same.
func Place(dir string) string {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	var folder unix.Stat_t
	if err != nil || unix.Stat(dir, &folder) != nil {
		return ""
	}
	name, _ := os.Hostname() // which tells apart copies of a running machine
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(boot, name, folder.Dev, folder.Ino)))
}
