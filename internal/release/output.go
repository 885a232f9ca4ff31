package release

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"example.com/hearsay/dataset"
)

// syncEvery keeps the disk busy during a long build, and not only after it.
const syncEvery = 32 << 20

// An output hashes a release's files as they are written.
type output struct {
	// dir is "" to write nothing, and keep only the hashes.
	dir  string
	open []*outputFile
	// err is the first error of the files that take has finished.
	err error
}

type outputFile struct {
	path     string
	hash     hash.Hash
	file     *os.File
	err      error
	unsynced int
	syncing  errgroup.Group
}

func (o *output) create(path string) *outputFile {
	f := &outputFile{path: path, hash: sha256.New()}
	f.syncing.SetLimit(1)
	o.open = append(o.open, f)
	if o.dir != "" {
		name := filepath.Join(o.dir, path)
		f.err = os.MkdirAll(filepath.Dir(name), 0o777)
		if f.err == nil {
			f.file, f.err = os.Create(name)
		}
	}
	return f
}

func (f *outputFile) Write(p []byte) (int, error) {
	if f.file != nil && f.err == nil {
		_, f.err = f.file.Write(p)
		f.syncNowAndThen(len(p))
	}
	if f.err != nil {
		return 0, f.err
	}
	return f.hash.Write(p)
}

func (f *outputFile) syncNowAndThen(written int) {
	f.unsynced += written
	if f.unsynced <= syncEvery {
		return
	}
	started := f.syncing.TryGo(f.file.Sync)
	if started {
		f.unsynced = 0
	}
}

func (f *outputFile) close() {
	if f.file != nil {
		f.err = cmp.Or(f.err, errors.Join(f.syncing.Wait(), f.file.Sync(), f.file.Close()))
		f.file = nil
	}
}

func (o *output) add(path string, content []byte) {
	f := o.create(path)
	_, _ = f.Write(content) // f.err keeps it
	f.close()
}

// take finishes the files made since the last call, and lists them.
func (o *output) take() []dataset.File {
	var files []dataset.File
	for _, f := range o.open {
		f.close()
		o.err = cmp.Or(o.err, f.err)
		files = append(files, dataset.File{Path: f.path, SHA256: hex.EncodeToString(f.hash.Sum(nil))})
	}
	o.open = nil
	return files
}

// abandon closes what a failed build left open.
func (o *output) abandon() {
	for _, f := range o.open {
		if f.file != nil {
			f.file.Close()
			_ = f.syncing.Wait()
		}
	}
}
