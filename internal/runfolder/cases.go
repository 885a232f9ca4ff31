package runfolder

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
)

// Cases yields the cases that the folder's shard owes, as [CasesIn] does.
func (f *Folder) Cases() iter.Seq2[*dataset.Case, error] { return CasesIn(f.Dir) }

// CasesIn yields the cases in the folder of a run or a release. It stops after the first error.
// Neighbouring cases share their lists, so callers must not change them.
func CasesIn(dir string) iter.Seq2[*dataset.Case, error] {
	return casesAt(dir, func(int) bool { return true })
}

// PickCases reads only the cases at the wanted positions, counted from 0 in the order of [Folder.Cases].
func (f *Folder) PickCases(wanted map[int]bool) (map[string]*dataset.Case, error) {
	byID := map[string]*dataset.Case{}
	for c, err := range casesAt(f.Dir, func(position int) bool { return wanted[position] }) {
		if err != nil {
			return nil, err
		}
		byID[c.ID] = c
	}
	return byID, nil
}

// casesAt decodes only the cases whose positions, counted from 0, are wanted.
func casesAt(dir string, wanted func(position int) bool) iter.Seq2[*dataset.Case, error] {
	return func(yield func(*dataset.Case, error) bool) {
		file, err := os.Open(filepath.Join(dir, CasesFile))
		if err != nil {
			yield(nil, fmt.Errorf("%w; give the folder of a release or a run", err))
			return
		}
		defer file.Close()
		var decoder caseDecoder
		position := -1
		for line, err := range textfile.Lines(file, textfile.MaxCaseBytes) {
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", file.Name(), err))
				return
			}
			position++
			if !wanted(position) {
				continue
			}
			c, err := decoder.decode(line.Text)
			if err != nil {
				yield(nil, fmt.Errorf("%s: line %d is not a case: %w", file.Name(), line.Number, err))
				return
			}
			if !yield(c, nil) {
				return
			}
		}
	}
}

// cachedCases is more than the default release holds.
const cachedCases = 2048

// An Index finds the cases of a cases.jsonl by id without holding them in
// memory. It is safe for concurrent use.
type Index struct {
	// Groups is in the order of the file.
	Groups []*Group
	file   *os.File
	spans  map[string]span

	mu      sync.Mutex
	cache   map[string]*dataset.Case
	decoder caseDecoder
	buffer  []byte
}

// A Group is what a schedule needs to know of a group's cases.
type Group struct {
	Name, Cluster, Suite, Company, Family string
	Contract                              []dataset.Sentence
	IDs                                   []string
}

// A span is where a case's line lies in the file.
type span struct {
	offset int64
	length int
	group  *Group
}

// OpenIndex reads through the cases file at path, which must have the given SHA-256.
func OpenIndex(path, wantSHA256 string) (*Index, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	x := &Index{file: file, spans: map[string]span{}, cache: map[string]*dataset.Case{}}
	err = x.checkHash(wantSHA256)
	if err == nil {
		err = x.scan()
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return x, nil
}

// Close closes the file.
func (x *Index) Close() error { return x.file.Close() }

func (x *Index) checkHash(want string) error {
	hash := sha256.New()
	if _, err := io.Copy(withoutCRs{hash}, x.file); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != want {
		return fmt.Errorf("its hash is not the one in %s, so it was edited or cut short; "+
			"build or download the release again", dataset.ManifestFile)
	}
	_, err := x.file.Seek(0, io.SeekStart)
	return err
}

// withoutCRs undoes what git does to line ends on Windows. A line of JSON never holds a raw CR.
type withoutCRs struct{ io.Writer }

func (w withoutCRs) Write(data []byte) (int, error) {
	for part := range bytes.SplitSeq(data, []byte("\r")) {
		if _, err := w.Writer.Write(part); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func (x *Index) scan() error {
	reader := bufio.NewReaderSize(x.file, textfile.MaxCaseBytes+1)
	groups := map[string]*Group{}
	contracts := map[string][]dataset.Sentence{}
	offset := int64(0)
	for number := 1; ; number++ {
		line, err := reader.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return fmt.Errorf("line %d is longer than the limit of %s", number, textfile.Size(textfile.MaxCaseBytes))
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case len(line) == 0:
			return nil
		}
		var c struct {
			ID, Group, Cluster, Suite, Company, Family string
			Contract                                   json.RawMessage
		}
		if err := textfile.DecodeJSON(line, &c); err != nil {
			return fmt.Errorf("line %d is not a case: %w", number, err)
		}
		if _, taken := x.spans[c.ID]; taken || c.ID == "" {
			return fmt.Errorf("line %d has no id of its own; check the release with `gen verify`", number)
		}
		group := groups[c.Group]
		if group == nil {
			contract, known := contracts[string(c.Contract)]
			if !known {
				if err := json.Unmarshal(c.Contract, &contract); err != nil {
					return fmt.Errorf("line %d has no readable contract: %w", number, err)
				}
				contracts[string(c.Contract)] = contract
			}
			group = &Group{
				Name: c.Group, Cluster: c.Cluster, Suite: c.Suite, Company: c.Company, Family: c.Family,
				Contract: contract,
			}
			groups[c.Group] = group
			x.Groups = append(x.Groups, group)
		}
		group.IDs = append(group.IDs, c.ID)
		x.spans[c.ID] = span{offset: offset, length: len(line), group: group}
		offset += int64(len(line))
	}
}

// GroupOf returns the group of the case with this id, or nil if the file has no such case.
func (x *Index) GroupOf(id string) *Group { return x.spans[id].group }

// readLine returns a case's line, less its line end. It is good until the buffer is used again.
func (x *Index) readLine(id string, buffer *[]byte) ([]byte, error) {
	at := x.spans[id]
	*buffer = slices.Grow((*buffer)[:0], at.length)
	line := (*buffer)[:at.length]
	if _, err := x.file.ReadAt(line, at.offset); err != nil {
		return nil, fmt.Errorf("cannot read %s again: %w", x.file.Name(), err)
	}
	return bytes.TrimSpace(line), nil
}

// copyLines writes the lines of the groups' cases.
func (x *Index) copyLines(out io.Writer, groups []*Group) error {
	var buffer []byte
	for _, group := range groups {
		for _, id := range group.IDs {
			line, err := x.readLine(id, &buffer)
			if err != nil {
				return err
			}
			if _, err := out.Write(append(line, '\n')); err != nil {
				return err
			}
		}
	}
	return nil
}

// Case returns the case with this id. Callers share it, and must not change it.
func (x *Index) Case(id string) (*dataset.Case, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if c := x.cache[id]; c != nil {
		return c, nil
	}
	if len(x.cache) >= cachedCases {
		clear(x.cache)
	}
	group := x.GroupOf(id)
	if group == nil {
		return nil, fmt.Errorf("%s has no case %q", x.file.Name(), id)
	}
	// The rest of the group will be asked for soon, and is cheapest to decode now.
	for _, member := range group.IDs {
		line, err := x.readLine(member, &x.buffer)
		if err != nil {
			return nil, err
		}
		c, err := x.decoder.decode(line)
		if err != nil || c.ID != member || len(c.Messages) == 0 {
			return nil, fmt.Errorf("%s: case %s is damaged; check the release with `gen verify`", x.file.Name(), member)
		}
		x.cache[member] = c
	}
	return x.cache[id], nil
}
