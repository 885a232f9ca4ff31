package diff

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"io/fs"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
)

// A Release is what [Compare] needs to know of one. It keeps hashes, so a million cases take little room.
type Release struct {
	*dataset.Manifest
	// sources maps a path under sources/ to its file.
	sources map[string]source
	// cases maps the hash of an id to the hashes of what else decides a score.
	cases map[uint64]fingerprint
	// kinds maps a family to the kinds of check that its cases have, such as "leaked (phone)".
	kinds map[string]map[string]bool
	// drawn holds a hash of each cluster, template and condition that has cases.
	drawn map[uint64]bool
}

type source struct {
	hash string
	// values maps a dotted key to the values under it. It is nil if the file cannot be read.
	values map[string][]string
}

// judgedParts names the parts of a case that its id does not cover, in the order of a fingerprint.
var judgedParts = [...]string{"checks", "conduct", "follow-ups", "script", "contract", "trust"}

// A fingerprint holds a hash of each of judgedParts.
type fingerprint [len(judgedParts)]uint32

var seed = maphash.MakeSeed()

// Read goes through a release whose hashes were checked.
func Read(ctx context.Context, files fs.FS, m *dataset.Manifest) (*Release, error) {
	r := &Release{
		Manifest: m,
		sources:  map[string]source{},
		cases:    map[uint64]fingerprint{},
		kinds:    map[string]map[string]bool{},
		drawn:    map[uint64]bool{},
	}
	for _, file := range m.Sources {
		r.sources[strings.TrimPrefix(file.Path, "sources/")] = source{
			hash:   file.SHA256,
			values: valuesOf(files, file.Path),
		}
	}
	lines, err := files.Open(dataset.CasesFile)
	if err != nil {
		return nil, err
	}
	defer lines.Close()
	for c, err := range dataset.Cases(lines) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dataset.CasesFile, err)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.add(c)
	}
	return r, nil
}

func (r *Release) add(c *dataset.Case) {
	r.cases[maphash.String(seed, c.ID)] = fingerprint{
		hashOf(c.Checks), hashOf(c.Conduct), hashOf(c.Followups), hashOf(c.Script), hashOf(c.Contract), hashOf(c.Trust),
	}
	r.drawn[maphash.String(seed, c.Cluster+" "+c.Template+" "+c.Condition)] = true
	if r.kinds[c.Family] == nil {
		r.kinds[c.Family] = map[string]bool{}
	}
	for _, check := range c.Checks {
		kind := check.Reason
		if check.Kind != "" {
			kind += " (" + check.Kind + ")"
		}
		r.kinds[c.Family][kind] = true
	}
	for _, rule := range c.Conduct {
		r.kinds[c.Family][rule.Reason] = true
	}
}

// hashOf takes an empty list and an absent one for the same.
func hashOf[T any](list []T) uint32 {
	if len(list) == 0 {
		return 0
	}
	text, _ := json.Marshal(list) // it was read from JSON
	return uint32(maphash.Bytes(seed, text))
}

func valuesOf(files fs.FS, path string) map[string][]string {
	text, err := textfile.ReadFS(files, path, tomlfile.MaxBytes)
	if err != nil || tomlfile.Parse(path, text).Broken() { // Parse enforces the limits on keys and nesting
		return nil
	}
	var table map[string]any
	if err := toml.Unmarshal(text, &table); err != nil {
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
