//go:build unix

package release

import (
	"io/fs"
	"os"
	"syscall"
)

func keepGroup(path string, previous fs.FileInfo) {
	if stat, ok := previous.Sys().(*syscall.Stat_t); ok {
		_ = os.Lchown(path, -1, int(stat.Gid)) // only a member of the group may do that
	}
}
