//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

func keepGroup(*os.File, fs.FileInfo) {}
