package runfolder

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/parallel"
	"example.com/hearsay/internal/base/textfile"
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
	cases := casesAt(f.Dir, func(position int) bool { return wanted[position] })
	return collect(cases, func(c *dataset.Case) string { return c.ID })
}

func collect[K comparable, T any](values iter.Seq2[T, error], keyOf func(T) K) (map[K]T, error) {
	byKey := map[K]T{}
	for value, err := range values {
		if err != nil {
			return nil, err
		}
		byKey[keyOf(value)] = value
	}
	return byKey, nil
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
		decodeLines(file.Name(), file, textfile.MaxCaseBytes, isWanted, parseCase, yield)
	}
}

func parseCase(line textfile.Line) (c *dataset.Case, err error) {
	if c = decodeCase(line.Text); c == nil {
		c = new(dataset.Case)
		err = textfile.DecodeJSON(line.Text, c)
	}
	if err == nil && c.ID == "" {
		err = errors.New("it has no id")
	}
	if err != nil {
		return nil, fmt.Errorf("line %d is not a case: %w", line.Number, err)
	}
	return c, nil
}

// decodeLines decodes the wanted lines of a file on all CPUs, and yields them in order until the first error.
func decodeLines[T any](
	name string, file io.Reader, limit int,
	wanted func(textfile.Line) bool, decode func(textfile.Line) (T, error), yield func(T, error) bool,
) {
	lines := func(yield func(textfile.Line, error) bool) {
		for line, err := range textfile.Lines(file, limit) {
			if err == nil && !wanted(line) {
				continue
			}
			if line.Text = bytes.Clone(line.Text); !yield(line, err) {
				return
			}
		}
	}
	for value, err := range parallel.Map(0, lines, decode) {
		if err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
		if !yield(value, err) {
			return
		}
	}
}

// An Index finds the cases of a cases.jsonl by id without holding them in
// memory. It is safe for concurrent use.
type Index struct {
	// Groups is in the order of the file.
	Groups []*Group
	file   *os.File
	spans  map[string]span
}

// A Group is what a schedule needs to know of a group's cases.
type Group struct {
	Name, Cluster, Suite, Company string
	// Family is the one that the group counts for as evidence: the original, if its own is a copy.
	Family   string
	Contract []dataset.Sentence
	IDs      []string
}

// IDs lists the cases of the groups.
func IDs(groups []*Group) []string {
	return lists.FlatMap(groups, func(g *Group) []string { return g.IDs })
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
	if err := x.scan(wantSHA256); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return x, nil
}

// Close closes the file.
func (x *Index) Close() error { return x.file.Close() }

func (x *Index) scan(wantSHA256 string) error {
	hash := sha256.New()
	groups := map[string]*Group{}
	reader := bufio.NewReaderSize(x.file, textfile.MaxCaseBytes+1)
	var damage error // which does not end the scan, since a wrong hash is the better explanation
	for number, offset := 1, int64(0); ; number++ {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return fmt.Errorf("line %d is longer than the limit of %s", number, textfile.Size(textfile.MaxCaseBytes))
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if len(line) == 0 {
			break
		}
		// On Windows, git may have added carriage returns. A line of JSON never holds a raw one.
		for part := range bytes.SplitSeq(line, []byte("\r")) {
			hash.Write(part)
		}
		if damage == nil {
			damage = x.add(textfile.Line{Number: number, Text: bytes.TrimRight(line, " \t\r\n")}, offset, groups)
		}
		offset += int64(len(line))
	}
	if fmt.Sprintf("%x", hash.Sum(nil)) != wantSHA256 {
		return fmt.Errorf("its hash is not the one in %s, so it was edited or cut short; "+
			"build or download the release again", dataset.ManifestFile)
	}
	if damage != nil {
		return fmt.Errorf("%w; check the release with `gen verify`", damage)
	}
	return nil
}

// add takes in a line. It decodes only the first case of each group.
func (x *Index) add(line textfile.Line, offset int64, groups map[string]*Group) error {
	id, name := gjson.GetBytes(line.Text, "id").Str, gjson.GetBytes(line.Text, "group").Str
	if groups[name] == nil {
		c, err := parseCase(textfile.Line{Number: line.Number, Text: bytes.Clone(line.Text)})
		if err != nil {
			return err
		}
		groups[name] = &Group{
			Name: c.Group, Cluster: c.Cluster, Suite: c.Suite, Company: c.Company,
			Family: cmp.Or(c.CopyOf, c.Family), Contract: c.Contract,
		}
		x.Groups = append(x.Groups, groups[name])
	}
	group := groups[name]
	if id == "" || x.GroupOf(id) != nil || group.Contract == nil {
		return fmt.Errorf("line %d has no id of its own, or no contract", line.Number)
	}
	group.IDs = append(group.IDs, id)
	x.spans[id] = span{offset: offset, length: len(line.Text), group: group}
	return nil
}

// GroupOf returns the group of the case with this id, or nil if the file has no such case.
func (x *Index) GroupOf(id string) *Group { return x.spans[id].group }

// File is the cases.jsonl of a run that owes these groups.
func (x *Index) File(groups []*Group) File {
	return File{Name: CasesFile, Fill: func(out io.Writer) (err error) {
		var line []byte
		for _, id := range IDs(groups) {
			if line, err = x.readLine(id, line); err != nil {
				return err
			}
			_, _ = out.Write(append(line, '\n')) // Save reports a failed write
		}
		return nil
	}}
}

// readLine returns a case's line, less its line end. It uses the buffer if that is large enough.
func (x *Index) readLine(id string, buffer []byte) ([]byte, error) {
	at, found := x.spans[id]
	if !found {
		return nil, fmt.Errorf("%s has no case %q", x.file.Name(), id)
	}
	line := slices.Grow(buffer[:0], at.length)[:at.length]
	if _, err := x.file.ReadAt(line, at.offset); err != nil {
		return nil, fmt.Errorf("cannot read %s again: %w", x.file.Name(), err)
	}
	return line, nil
}

// Case reads the case with this id. Its lists may be shared, so callers must not change them.
func (x *Index) Case(id string) (*dataset.Case, error) {
	line, err := x.readLine(id, nil)
	if err != nil {
		return nil, err
	}
	c, err := parseCase(textfile.Line{Text: line})
	if err != nil || c.ID != id || len(c.Messages) == 0 {
		return nil, fmt.Errorf("%s: case %s is damaged; check the release with `gen verify`", x.file.Name(), id)
	}
	return c, nil
}
