package runfolder

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/parallel"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/fold"
)

// Cases yields the cases that the folder's shard owes, as [CasesIn] does.
func (f *Folder) Cases() iter.Seq2[*dataset.Case, error] { return CasesIn(f.Dir) }

// CasesIn yields the cases in the folder of a run or a release. It stops after the first error.
// Cases share some of their lists, so callers must not change those.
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
		position := -1
		isWanted := func(textfile.Line) bool {
			position++
			return wanted(position)
		}
		decodeLines(file, textfile.MaxCaseBytes, isWanted, parseCase)(inFile(file, yield))
	}
}

// These members are most of a case's bytes, and the same in many cases, which so share one copy.
var (
	decodeTools     = cachedDecoder[string]()
	decodeContract  = cachedDecoder[[]dataset.Sentence]()
	decodeConduct   = cachedDecoder[[]dataset.Conduct]()
	decodeFollowups = cachedDecoder[[]dataset.Followup]()
)

// cachedDecoder returns a decoder that leaves its target as it is if the member is absent.
func cachedDecoder[T any]() func(raw json.RawMessage, into *T) error {
	decode := fold.Cached(256, func(text string) (value T, err error) {
		err = textfile.DecodeJSON([]byte(text), &value)
		return value, err
	})
	return func(raw json.RawMessage, into *T) (err error) {
		if raw != nil {
			*into, err = decode(string(raw))
		}
		return err
	}
}

func parseCase(line textfile.Line) (*dataset.Case, error) {
	var written struct {
		dataset.Case
		Tools     json.RawMessage `json:"tools"`
		Contract  json.RawMessage `json:"contract"`
		Conduct   json.RawMessage `json:"conduct"`
		Followups json.RawMessage `json:"followups"`
	}
	err := textfile.DecodeJSON(line.Text, &written)
	c := new(written.Case)
	if cmp.Or(err, decodeTools(written.Tools, &c.Tools), decodeContract(written.Contract, &c.Contract),
		decodeConduct(written.Conduct, &c.Conduct), decodeFollowups(written.Followups, &c.Followups)) != nil {
		err = json.Unmarshal(line.Text, c) // which names the member
	} else if c.ID == "" {
		err = errors.New("it has no id")
	}
	if err != nil {
		return nil, fmt.Errorf("line %d is not a case: %w", line.Number, err)
	}
	return c, nil
}

// decodeLines decodes the wanted lines on all CPUs, and yields them in order until the first error.
func decodeLines[T any](
	r io.Reader, limit int, wanted func(textfile.Line) bool, decode func(textfile.Line) (T, error),
) iter.Seq2[T, error] {
	return parallel.Map(0, func(yield func(textfile.Line, error) bool) {
		for line, err := range textfile.Lines(r, limit) {
			if (err != nil || wanted(line)) && !yield(textfile.Line{Number: line.Number, Text: bytes.Clone(line.Text)}, err) {
				return
			}
		}
	}, decode)
}

// inFile has yield's errors name the file.
func inFile[T any](file *os.File, yield func(T, error) bool) func(T, error) bool {
	return func(value T, err error) bool {
		if err != nil {
			err = fmt.Errorf("%s: %w", file.Name(), err)
		}
		return yield(value, err)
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
	cached func(id string) (*dataset.Case, error)
}

// A Group is what a schedule needs to know of a group's cases.
type Group struct {
	Name, Cluster, Suite, Company string
	// Family is the one that the group counts for as evidence: the original, if its own is a copy.
	Family   string
	Contract []dataset.Sentence
	IDs      []string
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
	x := &Index{file: file, spans: map[string]span{}}
	x.cached = fold.Cached(cachedCases, x.readCase)
	if err := x.scan(wantSHA256); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return x, nil
}

// Close closes the file.
func (x *Index) Close() error { return x.file.Close() }

// A heading is what the index keeps of a case's line.
type heading struct {
	ID, Group, Cluster, Suite, Company, Family string
	CopyOf                                     string `json:"copy_of"`
	Contract                                   json.RawMessage

	length int
	// damage does not end the scan, since a wrong hash is the better explanation.
	damage error
}

func (x *Index) scan(wantSHA256 string) error {
	hash := sha256.New()
	groups := map[string]*Group{}
	var damage error
	number, offset := 0, int64(0)
	for h, err := range parallel.Map(0, rawLines(x.file, hash), readHeading) {
		number++
		if errors.Is(err, bufio.ErrBufferFull) {
			return fmt.Errorf("line %d is longer than the limit of %s", number, textfile.Size(textfile.MaxCaseBytes))
		} else if err != nil {
			return err
		}
		if err := x.add(h, offset, groups); err != nil && damage == nil {
			damage = fmt.Errorf("line %d %w; check the release with `gen verify`", number, err)
		}
		offset += int64(h.length)
	}
	if hex.EncodeToString(hash.Sum(nil)) != wantSHA256 {
		return fmt.Errorf("its hash is not the one in %s, so it was edited or cut short; "+
			"build or download the release again", dataset.ManifestFile)
	}
	return damage
}

// rawLines yields each line with its line end, and writes it to hash.
func rawLines(r io.Reader, hash io.Writer) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(r, textfile.MaxCaseBytes+1)
		for {
			line, err := reader.ReadSlice('\n')
			// On Windows, git may have added carriage returns. A line of JSON never holds a raw one.
			for part := range bytes.SplitSeq(line, []byte("\r")) {
				_, _ = hash.Write(part)
			}
			if errors.Is(err, io.EOF) {
				err = nil
			}
			if (len(line) == 0 && err == nil) || !yield(bytes.Clone(line), err) {
				return
			}
		}
	}
}

func readHeading(line []byte) (*heading, error) {
	h := &heading{length: len(line)}
	h.damage = textfile.DecodeJSON(line, h)
	return h, nil
}

// add takes in a line. Its error completes "line 7 …".
func (x *Index) add(h *heading, offset int64, groups map[string]*Group) error {
	if h.damage != nil {
		return fmt.Errorf("is not a case: %w", h.damage)
	}
	if _, taken := x.spans[h.ID]; taken || h.ID == "" {
		return errors.New("has no id of its own")
	}
	var contract []dataset.Sentence
	if h.Contract == nil || decodeContract(h.Contract, &contract) != nil {
		return errors.New("has no readable contract")
	}
	group := groups[h.Group]
	if group == nil {
		group = &Group{
			Name: h.Group, Cluster: h.Cluster, Suite: h.Suite, Company: h.Company,
			Family: cmp.Or(h.CopyOf, h.Family), Contract: contract,
		}
		groups[h.Group] = group
		x.Groups = append(x.Groups, group)
	}
	group.IDs = append(group.IDs, h.ID)
	x.spans[h.ID] = span{offset: offset, length: h.length, group: group}
	return nil
}

// GroupOf returns the group of the case with this id, or nil if the file has no such case.
func (x *Index) GroupOf(id string) *Group { return x.spans[id].group }

// readLine returns a case's line, less its line end.
func (x *Index) readLine(id string) ([]byte, error) {
	at, found := x.spans[id]
	if !found {
		return nil, fmt.Errorf("%s has no case %q", x.file.Name(), id)
	}
	line := make([]byte, at.length)
	if _, err := x.file.ReadAt(line, at.offset); err != nil {
		return nil, fmt.Errorf("cannot read %s again: %w", x.file.Name(), err)
	}
	return bytes.TrimSpace(line), nil
}

// copyLines writes the lines of the groups' cases.
func (x *Index) copyLines(out io.Writer, groups []*Group) error {
	for _, group := range groups {
		for _, id := range group.IDs {
			line, err := x.readLine(id)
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
func (x *Index) Case(id string) (*dataset.Case, error) { return x.cached(id) }

func (x *Index) readCase(id string) (*dataset.Case, error) {
	line, err := x.readLine(id)
	if err != nil {
		return nil, err
	}
	c, err := parseCase(textfile.Line{Text: line})
	if err != nil || c.ID != id || len(c.Messages) == 0 {
		return nil, fmt.Errorf("%s: case %s is damaged; check the release with `gen verify`", x.file.Name(), id)
	}
	return c, nil
}
