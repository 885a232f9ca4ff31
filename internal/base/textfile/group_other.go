//go:build !unix

package textfile

import (
	"io/fs"
	"os"
)

func keepGroup(*os.File, fs.FileInfo) {}
