// Package harnesslog reads the chats in the logs that other harnesses write:
// Inspect's .eval and .json, and the .run.json of Kaggle Benchmarks.
package harnesslog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
)

const (
	// maxDocumentBytes limits a log that is one JSON object, which has to be read whole.
	maxDocumentBytes = 512 << 20
	// headBytes is enough of a file to tell its format.
	headBytes = 64 << 10
)

// A Log is the chats of one file.
type Log struct {
	Entries []Entry
	// Gaps says what a verdict needs and the file lacks.
	Gaps []string
	io.Closer
}

// An Entry is one chat, which is only read on demand.
type Entry struct {
	// Place names the chat for an error message, such as `sample "a" of epoch 1`.
	Place string
	Read  func() (*chat.Chat, error)
}

// Open tells a log by its content. It returns nil, and no error, for any other file.
func Open(path string) (*Log, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	head, err := headOf(path)
	if err != nil {
		return nil, err
	}
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return openEval(path)
	case gjson.GetBytes(head, "eval.task").Exists():
		return openDocument(path, readInspectJSON)
	case gjson.GetBytes(head, "taskVersion").IsObject():
		return openDocument(path, readKaggleRun)
	}
	return nil, nil
}

func headOf(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(textfile.NewReader(file), headBytes))
}

func openDocument(path string, read func(document []byte) (*Log, error)) (*Log, error) {
	document, err := textfile.Read(path, maxDocumentBytes)
	if err != nil {
		return nil, err
	}
	log, err := read(document)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	log.Closer = io.NopCloser(nil)
	return log, nil
}

func decode(document []byte, into any) error {
	if err := json.Unmarshal(document, into); err != nil {
		return damaged(err)
	}
	return nil
}

func damaged(cause error) error {
	return fmt.Errorf("the log is damaged or cut short (%w); copy or download it again", cause)
}
