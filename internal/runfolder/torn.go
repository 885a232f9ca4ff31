package runfolder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"example.com/hearsay/internal/chat"
)

// findEnd finds where the whole lines end.
func (f *ChatFile) findEnd() error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("not a regular file; give a file like a run's %s", ChatsFile)
	}
	f.size = info.Size()
	if f.isUTF16() {
		return nil // that comes from an editor, not from a writer that died
	}
	// Look back ever further for the start of the last line.
	for window := int64(4 << 10); window <= 2*chat.MaxLineBytes; window *= 4 {
		end := make([]byte, min(window, f.size))
		if _, err := f.file.ReadAt(end, f.size-int64(len(end))); err != nil {
			return err
		}
		newline := bytes.LastIndexByte(end, '\n')
		if newline < 0 && window < f.size {
			continue
		}
		if tail := end[newline+1:]; isTorn(tail) {
			f.Torn = true
			f.size -= int64(len(tail))
		}
		break
	}
	return nil
}

// isTorn reports whether a file's last line stops halfway. A line that is whole but wrong is not torn.
func isTorn(tail []byte) bool {
	if bytes.HasSuffix(tail, []byte{0}) {
		// A power cut can leave zeros in place of the last write.
		tail = bytes.TrimRight(tail, "\x00")
		return len(tail) == 0 || json.Valid(tail) || isTorn(tail)
	}
	return errors.Is(json.NewDecoder(bytes.NewReader(tail)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

// isUTF16 looks for a BOM, which starts with 0xFE or 0xFF. UTF-8 never has those bytes.
func (f *ChatFile) isUTF16() bool {
	var first [1]byte
	_, err := f.file.ReadAt(first[:], 0)
	return err == nil && first[0] >= 0xFE
}
