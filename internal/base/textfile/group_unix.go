//go:build unix

package textfile

import (
	"io/fs"
	"os"
	"syscall"
)

func keepGroup(file *os.File, previous fs.FileInfo) {
	if stat, ok := previous.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(stat.Gid)) // only a member of the group may do that
	}
}
