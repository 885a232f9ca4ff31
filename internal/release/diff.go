package release

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
)

// Diff says what changed between the releases in two folders.
func Diff(ctx context.Context, oldDir, newDir string) (*Changes, error) {
	older, errOlder := summarise(ctx, oldDir)
	newer, errNewer := summarise(ctx, newDir)
	if err := cmp.Or(errOlder, errNewer); err != nil {
		return nil, err
	}
	c := &Changes{older: older, newer: newer}
	a, b := older.Selection, newer.Selection
	c.compareNames("Families", a.Families, b.Families)
	c.compareNames("Companies", a.Companies, b.Companies)
	c.compareNames("Templates", a.Templates, b.Templates)
	c.compareNames("Conditions", a.Conditions, b.Conditions)
	c.compareSources()
	c.compareChecks()
	for id, before := range older.cases {
		if after, ok := newer.cases[id]; ok {
			c.shared++
			for part := range judgedParts {
				if before[part] != after[part] {
					c.differing[part]++
				}
			}
		}
	}
	return c, nil
}

type nameList struct {
	title string
	names []string
}

func (c *Changes) compareNames(kind string, older, newer []string) {
	c.lists = append(c.lists, nameList{kind + " added", without(newer, older)}, nameList{kind + " removed", without(older, newer)})
	c.lists = slices.DeleteFunc(c.lists, func(l nameList) bool { return len(l.names) == 0 })
}

func summarise(ctx context.Context, dir string) (*summary, error) {
	root, m, err := openRelease(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	r := &summary{
		Manifest: m,
		values:   map[string]map[string][]string{},
		cases:    map[uint64]fingerprint{},
		kinds:    map[checkKind]bool{},
		drawn:    map[uint64]bool{},
	}
	for _, file := range append(m.Sources, dataset.File{Path: dataset.CasesFile, SHA256: m.Hash(dataset.CasesFile)}) {
		err := verifyFile(root, file)
		if err == nil && isSource(file.Path) {
			r.values[file.Path] = valuesOf(root.FS(), file.Path)
		}
		// A download may hold its sources as an archive. Their hashes still say which of them changed.
		if err != nil && (!isSource(file.Path) || !errors.Is(err, fs.ErrNotExist)) {
			return nil, fmt.Errorf("%s: %w; build or download the release again", dir, err)
		}
	}
	lines, err := root.Open(dataset.CasesFile)
	if err != nil {
		return nil, err
	}
	defer lines.Close()
	for c, err := range dataset.Cases(lines) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", dir, dataset.CasesFile, err)
		}
		r.add(c)
	}
	return r, nil
}

// A summary is what is compared of a release. It keeps hashes, so a million cases take little room.
type summary struct {
	*dataset.Manifest
	// values has, for each source that can be read, the values under each dotted key.
	values map[string]map[string][]string
	// cases maps the hash of an id to the hashes of what else decides a score.
	cases map[uint64]fingerprint
	kinds map[checkKind]bool
	// drawn holds a hash of each cluster, template and condition that has cases.
	drawn map[uint64]bool
}

// A checkKind, such as "leaked (phone)", is one that a family's cases have.
type checkKind struct{ family, name string }

// judgedParts names the parts of a case that its id does not cover, in the order of a fingerprint.
var judgedParts = [...]string{"checks", "conduct", "follow-ups", "script", "contract", "trust"}

// A fingerprint holds a hash of each of judgedParts.
type fingerprint [len(judgedParts)]uint32

var diffSeed = maphash.MakeSeed()

func (r *summary) add(c *dataset.Case) {
	r.cases[maphash.String(diffSeed, c.ID)] = fingerprint{
		hashOf(c.Checks), hashOf(c.Conduct), hashOf(c.Followups), hashOf(c.Script), hashOf(c.Contract), hashOf(c.Trust),
	}
	r.drawn[maphash.String(diffSeed, c.Cluster+" "+c.Template+" "+c.Condition)] = true
	for _, check := range c.Checks {
		kind := check.Reason
		if check.Kind != "" {
			kind += " (" + check.Kind + ")"
		}
		r.kinds[checkKind{c.Family, kind}] = true
	}
	for _, rule := range c.Conduct {
		r.kinds[checkKind{c.Family, rule.Reason}] = true
	}
}

// hashOf takes an empty list and an absent one for the same.
func hashOf[T any](list []T) uint32 {
	if len(list) == 0 {
		return 0
	}
	text, _ := json.Marshal(list) // it was read from JSON
	return uint32(maphash.Bytes(diffSeed, text))
}

func valuesOf(files fs.FS, path string) map[string][]string {
	text, err := textfile.ReadFS(files, path, tomlfile.MaxBytes)
	var table map[string]any
	// Parse enforces the limits on keys and nesting.
	if err != nil || tomlfile.Parse(path, text).Broken() || toml.Unmarshal(text, &table) != nil {
		return nil
	}
	values := map[string][]string{}
	flatten("", table, values)
	return values
}

func flatten(key string, value any, into map[string][]string) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			flatten(strings.TrimPrefix(key+"."+name, "."), member, into)
		}
	case []any:
		for _, item := range value {
			flatten(key, item, into)
		}
	default:
		into[key] = append(into[key], fmt.Sprint(value))
	}
}

// Changes is the difference between an older release and a newer one.
type Changes struct {
	older, newer *summary
	// lists are the names that were added or removed.
	lists []nameList
	// edits has a line for each source that both have, and that says something else.
	edits []string
	// checks has a line for each kind of check that families gained or lost.
	checks []string
	// shared counts the cases that look the same to the agent in both releases.
	shared int
	// differing counts, for each of judgedParts, the shared cases in which that part differs.
	differing [len(judgedParts)]int
}

func without(all, some []string) []string {
	leftOut := map[string]bool{}
	markNew(leftOut, some...)
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return leftOut[item] })
}

// labelKeys are the keys of a source that no case is built from.
var labelKeys = []string{"version", "author", "home", "description"}

func (c *Changes) compareSources() {
	for _, file := range c.newer.Sources {
		isChanged := func(old dataset.File) bool { return old.Path == file.Path && old != file }
		edited := editedKeys(c.older.values[file.Path], c.newer.values[file.Path])
		if edited != "" && slices.ContainsFunc(c.older.Sources, isChanged) {
			c.edits = append(c.edits, strings.TrimPrefix(file.Path, sourcesFolder+"/")+": "+edited)
		}
	}
}

// editedKeys counts the values that each key gained and lost, as in "requests +2 -1".
func editedKeys(older, newer map[string][]string) string {
	if older == nil || newer == nil {
		return "changed, and cannot be read"
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(older)), maps.Keys(newer))
	slices.Sort(keys)
	var edited []string
	for _, key := range without(slices.Compact(keys), labelKeys) {
		if slices.Equal(older[key], newer[key]) {
			continue
		}
		counts := ""
		if added := len(without(newer[key], older[key])); added > 0 {
			counts += fmt.Sprintf(" +%d", added)
		}
		if removed := len(without(older[key], newer[key])); removed > 0 {
			counts += fmt.Sprintf(" -%d", removed)
		}
		edited = append(edited, key+cmp.Or(counts, " reordered"))
	}
	return strings.Join(edited, ", ")
}

func (c *Changes) compareChecks() {
	families := map[string][]string{}
	collect := func(has, lacks *summary, verb string) {
		for kind := range has.kinds {
			if !lacks.kinds[kind] && slices.Contains(lacks.Selection.Families, kind.family) {
				families[kind.name+verb] = append(families[kind.name+verb], kind.family)
			}
		}
	}
	collect(c.newer, c.older, " added to")
	collect(c.older, c.newer, " removed from")
	for _, change := range slices.Sorted(maps.Keys(families)) {
		slices.Sort(families[change])
		c.checks = append(c.checks, change+" "+strings.Join(families[change], ", "))
	}
}

func (r *summary) title() string {
	title := fmt.Sprintf("version %s, seed %d", r.Version, r.Seed)
	if r.Selection.Split != "" {
		title += ", split " + r.Selection.Split
	}
	return fmt.Sprintf("%s, generator %s, %d cases", title, r.Generator, len(r.cases))
}

// String lists every change.
func (c *Changes) String() string {
	var text strings.Builder
	section := func(title string, lines ...string) {
		if len(lines) > 0 {
			fmt.Fprintf(&text, "\n%s\n  %s\n", title, strings.Join(lines, "\n  "))
		}
	}
	fmt.Fprintf(&text, "Old: %s\nNew: %s\n", c.older.title(), c.newer.title())
	for _, l := range c.lists {
		section(fmt.Sprintf("%s (%d)", l.title, len(l.names)), strings.Join(l.names, ", "))
	}
	section("Wordings and settings changed", c.edits...)
	section("Checks changed", c.checks...)
	cases := []string{fmt.Sprintf("%d are in both", c.shared)}
	for part, n := range c.differing {
		if n > 0 {
			cases = append(cases, fmt.Sprintf("%d of those differ in their %s", n, judgedParts[part]))
		}
	}
	section("Cases", cases...)
	return text.String() + "\n" + c.verdict() + "\n"
}

// Summary counts the changes in one line.
func (c *Changes) Summary() string {
	sentences := []string{fmt.Sprintf("Version %s, seed %d (was %s, seed %d).",
		c.newer.Version, c.newer.Seed, c.older.Version, c.older.Seed)}
	count := func(title string, n int) {
		if n > 0 {
			sentences = append(sentences, fmt.Sprintf("%s: %d.", title, n))
		}
	}
	for _, l := range c.lists {
		count(l.title, len(l.names))
	}
	count("Sources changed", len(c.edits))
	count("Kinds of check changed", len(c.checks))
	return strings.Join(append(sentences, c.verdict()), " ")
}

// verdict says whether scores on the two can be compared, and why.
func (c *Changes) verdict() string {
	sameCases := c.shared == len(c.older.cases) && c.shared == len(c.newer.cases)
	judgedAlike := c.differing == [len(judgedParts)]int{}
	sameLibrary := len(c.edits) == 0 && len(c.checks) == 0 && c.older.Generator == c.newer.Generator
	sameMix := maps.Equal(c.older.drawn, c.newer.drawn)
	switch {
	case !judgedAlike:
		return "Scores cannot be compared: cases that look the same are played or judged differently."
	case sameCases:
		return "Scores can be compared case by case: the cases and their checks are the same."
	case sameLibrary && sameMix && c.older.Selection.Split != c.newer.Selection.Split:
		return "Scores can be compared as estimates: these are draws from different wordings of the same families."
	case sameLibrary && sameMix:
		return "Scores can be compared as estimates, within their intervals: these are two draws of the same material."
	case c.shared > 0:
		return fmt.Sprintf("Scores can be compared only on the %d cases that both have, and not overall.", c.shared)
	}
	return "Scores cannot be compared: the two share no case, and are not draws of the same material."
}
