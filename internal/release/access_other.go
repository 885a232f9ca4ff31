//go:build !unix

package release

import "io/fs"

func keepGroup(string, fs.FileInfo) {}
