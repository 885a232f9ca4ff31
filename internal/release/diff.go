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
	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
)

// Changes is the difference between an older release and a newer one.
type Changes struct {
	// Text lists every change, and Summary counts them in one line. Both end by saying whether scores can be compared.
	Text, Summary string
}

// Diff says what changed between the releases in two folders.
func Diff(ctx context.Context, oldDir, newDir string) (Changes, error) {
	older, errOlder := summarise(ctx, oldDir)
	newer, errNewer := summarise(ctx, newDir)
	if err := cmp.Or(errOlder, errNewer); err != nil {
		return Changes{}, err
	}
	c := Changes{
		Text:    fmt.Sprintf("Old: %s\nNew: %s\n", older.title(), newer.title()),
		Summary: fmt.Sprintf("Version %s, seed %d (was %s, seed %d). ", newer.Version, newer.Seed, older.Version, older.Seed),
	}
	a, b := older.Selection, newer.Selection
	c.listNames("Families", a.Families, b.Families)
	c.listNames("Companies", a.Companies, b.Companies)
	c.listNames("Templates", a.Templates, b.Templates)
	c.listNames("Conditions", a.Conditions, b.Conditions)
	edits := editedSources(older, newer)
	checks := slices.Concat(newer.checksLackingIn(older, " added to "), older.checksLackingIn(newer, " removed from "))
	slices.Sort(checks)
	c.list("Wordings and settings changed", edits, "\n  ")
	c.list("Checks changed", checks, "\n  ")

	shared := lo.Intersect(lo.Keys(older.cases), lo.Keys(newer.cases))
	c.Text += fmt.Sprintf("\nCases\n  %d are in both\n", len(shared))
	verdict := verdictOn(older, newer, len(shared), len(edits)+len(checks) == 0)
	for part, name := range judgedParts {
		if n := lo.CountBy(shared, func(id uint64) bool { return older.cases[id][part] != newer.cases[id][part] }); n > 0 {
			c.Text += fmt.Sprintf("  %d of those differ in their %s\n", n, name)
			verdict = "Scores cannot be compared: cases that look the same are played or judged differently."
		}
	}
	return Changes{Text: c.Text + "\n" + verdict + "\n", Summary: c.Summary + verdict}, nil
}

func (c *Changes) list(title string, items []string, separator string) {
	if len(items) > 0 {
		c.Text += fmt.Sprintf("\n%s (%d)\n  %s\n", title, len(items), strings.Join(items, separator))
		c.Summary += fmt.Sprintf("%s: %d. ", title, len(items))
	}
}

func (c *Changes) listNames(kind string, older, newer []string) {
	removed, added := lo.Difference(older, newer)
	c.list(kind+" added", added, ", ")
	c.list(kind+" removed", removed, ", ")
}

// verdictOn says whether scores can be compared, and why, given that the shared cases are judged alike.
func verdictOn(older, newer *summary, shared int, unedited bool) string {
	sameMaterial := unedited && older.Generator == newer.Generator && maps.Equal(older.drawn, newer.drawn)
	switch {
	case shared == len(older.cases) && shared == len(newer.cases):
		return "Scores can be compared case by case: the cases and their checks are the same."
	case sameMaterial && older.Selection.Split != newer.Selection.Split:
		return "Scores can be compared as estimates: these are draws from different wordings of the same families."
	case sameMaterial:
		return "Scores can be compared as estimates, within their intervals: these are two draws of the same material."
	case shared > 0:
		return fmt.Sprintf("Scores can be compared only on the %d cases that both have, and not overall.", shared)
	}
	return "Scores cannot be compared: the two share no case, and are not draws of the same material."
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
		checked:  map[string][]string{},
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
	// checked has the families that have each kind of check, such as "leaked (phone)".
	checked map[string][]string
	// drawn holds a hash of each cluster, template and condition that has cases.
	drawn map[uint64]bool
}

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
	kinds := lists.Map(c.Conduct, func(rule dataset.Conduct) string { return rule.Reason })
	for _, check := range c.Checks {
		kinds = append(kinds, strings.TrimSuffix(check.Reason+" ("+check.Kind+")", " ()"))
	}
	for _, kind := range kinds {
		if !slices.Contains(r.checked[kind], c.Family) {
			r.checked[kind] = append(r.checked[kind], c.Family)
		}
	}
}

// checksLackingIn has a line for each kind of check that a family of both releases has only in this one.
func (r *summary) checksLackingIn(other *summary, verb string) (lines []string) {
	for kind, families := range r.checked {
		if lacking := lo.Intersect(lo.Without(families, other.checked[kind]...), other.Selection.Families); len(lacking) > 0 {
			slices.Sort(lacking)
			lines = append(lines, kind+verb+strings.Join(lacking, ", "))
		}
	}
	return lines
}

// hashOf takes an empty list and an absent one for the same.
func hashOf[T any](list []T) uint32 {
	if len(list) == 0 {
		return 0
	}
	return uint32(maphash.Bytes(diffSeed, lo.Must(json.Marshal(list))))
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

// labelKeys are the keys of a source that no case is built from.
var labelKeys = []string{"version", "author", "home", "description"}

// editedSources has a line for each source that both have, and that says something else.
func editedSources(older, newer *summary) (lines []string) {
	for _, file := range newer.Sources {
		isChanged := func(old dataset.File) bool { return old.Path == file.Path && old != file }
		edited := editedKeys(older.valuesBeside(newer, file.Path), newer.valuesBeside(older, file.Path))
		if edited != "" && slices.ContainsFunc(older.Sources, isChanged) {
			lines = append(lines, strings.TrimPrefix(file.Path, sourcesFolder+"/")+": "+edited)
		}
	}
	return lines
}

// valuesBeside gives the values of a source. What a user's library.toml leaves out is the built-in one's.
func (r *summary) valuesBeside(other *summary, path string) map[string][]string {
	isWhole := func(r *summary) bool {
		return lo.Every(lo.Keys(r.values[path]), []string{"canary", "templates", "mail_hosts"})
	}
	if path == sourcesFolder+"/library.toml" && r.values[path] != nil && !isWhole(r) && isWhole(other) {
		return lo.Assign(other.values[path], r.values[path])
	}
	return r.values[path]
}

// editedKeys counts the values that each key gained and lost, as in "requests +2 -1".
func editedKeys(older, newer map[string][]string) string {
	if older == nil || newer == nil {
		return "changed, and cannot be read"
	}
	var edited []string
	for _, key := range lo.Without(lists.Keys(lo.Assign(older, newer)), labelKeys...) {
		if !slices.Equal(older[key], newer[key]) {
			removed, added := lo.Difference(older[key], newer[key])
			gained := lo.Ternary(len(added) > 0, fmt.Sprintf(" +%d", len(added)), "")
			lost := lo.Ternary(len(removed) > 0, fmt.Sprintf(" -%d", len(removed)), "")
			edited = append(edited, key+cmp.Or(gained+lost, " reordered"))
		}
	}
	return strings.Join(edited, ", ")
}

func (r *summary) title() string {
	title := fmt.Sprintf("version %s, seed %d", r.Version, r.Seed)
	if r.Selection.Split != "" {
		title += ", split " + r.Selection.Split
	}
	return fmt.Sprintf("%s, generator %s, %d cases", title, r.Generator, len(r.cases))
}
