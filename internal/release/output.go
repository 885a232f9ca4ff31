package release

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"os"
	"path/filepath"

	"example.com/hearsay/dataset"
)

// An output hashes a release's files as they are written. With no dir it
// keeps only the hashes. Its first error sticks.
type output struct {
	dir  string
	open []*outputFile
	err  error
}

type outputFile struct {
	*output
	path string
	hash hash.Hash
	file *os.File
}

func (o *output) create(path string) *outputFile {
	f := &outputFile{output: o, path: path, hash: sha256.New()}
	o.open = append(o.open, f)
	if o.dir != "" && o.err == nil {
		name := filepath.Join(o.dir, path)
		if o.err = os.MkdirAll(filepath.Dir(name), 0o777); o.err == nil {
			f.file, o.err = os.Create(name)
		}
	}
	return f
}

func (f *outputFile) Write(p []byte) (int, error) {
	if f.file != nil && f.err == nil {
		_, f.err = f.file.Write(p)
	}
	if f.err != nil {
		return 0, f.err
	}
	return f.hash.Write(p)
}

func (f *outputFile) close() {
	if f.file != nil {
		f.err = cmp.Or(f.err, errors.Join(f.file.Sync(), f.file.Close()))
		f.file = nil
	}
}

func (o *output) add(path string, content []byte) {
	f := o.create(path)
	_, _ = f.Write(content) // o.err keeps it
	f.close()
}

// take finishes the files made since the last call, and lists them.
func (o *output) take() []dataset.File {
	var files []dataset.File
	for _, f := range o.open {
		f.close()
		files = append(files, dataset.File{Path: f.path, SHA256: hex.EncodeToString(f.hash.Sum(nil))})
	}
	o.open = nil
	return files
}

// abandon closes what a failed build left open, without waiting for the disk.
func (o *output) abandon() {
	for _, f := range o.open {
		if f.file != nil {
			f.file.Close()
		}
	}
}
