package bridge

import (
	"slices"

	"golang.org/x/sys/unix"
)

// onNetwork reports whether a folder is on NFS or its like, which lack what SQLite's log needs.
func onNetwork(dir string) bool {
	var fs unix.Statfs_t
	remote := []int64{unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.AFS_SUPER_MAGIC}
	return unix.Statfs(dir, &fs) == nil && slices.Contains(remote, int64(fs.Type))
}
