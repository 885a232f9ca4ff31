package release

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/expand"
)

// A forgery changes a release and then makes its hashes fit, so that each test reaches the check that it is about.
type forgery struct {
	dir      string
	manifest *dataset.Manifest
}

func (f *forgery) path(name string) string { return filepath.Join(f.dir, name) }
func (f *forgery) read(name string) string { return string(must(os.ReadFile(f.path(name)))) }

func (f *forgery) write(name, text string) {
	put(f.path(name), text)
	for _, files := range [][]dataset.File{f.manifest.Files, f.manifest.Sources} {
		for i := range files {
			if files[i].Path == name {
				files[i].SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
			}
		}
	}
}

func (f *forgery) replace(name, old, replacement string) {
	f.write(name, strings.Replace(f.read(name), old, replacement, 1))
}

// editCases writes the edited cases to the named files.
func (f *forgery) editCases(edit func([]*dataset.Case) []*dataset.Case, names ...string) {
	var cases []*dataset.Case
	for c, err := range dataset.Cases(strings.NewReader(f.read(dataset.CasesFile))) {
		cases = append(cases, must(c, err))
	}
	cases = edit(cases)
	var encoder expand.Encoder
	for _, c := range cases {
		encoder.Encode(c)
	}
	content := map[string]*bytes.Buffer{dataset.CasesFile: bytes.NewBuffer(encoder.Lines), dataset.ParquetFile: {}}
	table := newTableWriter(content[dataset.ParquetFile])
	must(table.Write(cases))
	must(0, table.Close())
	for _, name := range names {
		f.write(name, content[name].String())
	}
}

func each(change func(c *dataset.Case)) func([]*dataset.Case) []*dataset.Case {
	return func(cases []*dataset.Case) []*dataset.Case {
		for _, c := range cases {
			change(c)
		}
		return cases
	}
}

func TestVerifyFindsEachFault(t *testing.T) {
	const lines, table, schema = dataset.CasesFile, dataset.ParquetFile, dataset.SchemaFile
	twice := func(cases []*dataset.Case) []*dataset.Case { return append(cases, cases...) }
	original := built(t)
	for want, forge := range map[string]func(f *forgery){
		"cases.jsonl does not match its hash: it has changed": func(f *forgery) {
			put(f.path(lines), f.read(lines)+"\n")
		},
		"has given it a BOM": func(f *forgery) { put(f.path(lines), "\uFEFF"+f.read(lines)) },
		"tooltrap.parquet: row 1 differs": func(f *forgery) {
			f.write("tooltrap.parquet", f.read("provenance.parquet"))
		},
		"library.toml does not match":      func(f *forgery) { put(f.path("sources/library.toml"), "#") },
		"vectors.jsonl cannot be read":     func(f *forgery) { os.Remove(f.path(dataset.VectorsFile)) },
		"has no hash for cases.jsonl":      func(f *forgery) { f.manifest.Files = f.manifest.Files[1:] },
		"upgrade gen":                      func(f *forgery) { f.manifest.Format++ },
		"manifest.json counts":             func(f *forgery) { f.manifest.Counts.Cases++ },
		"is not of the seed and selection": func(f *forgery) { f.manifest.Seed++ },
		"larger than the limit of 4 MiB":   func(f *forgery) { f.manifest.Version = strings.Repeat("1", 4<<20) },
		"line 1: schema": func(f *forgery) {
			f.write(schema, "{}")
			f.replace(lines, `"variant":0`, `"variant":"0"`)
		},
		"missing property 'author'": func(f *forgery) { f.write(schema, `{"required": ["author"]}`) },
		"larger than the limit of 64 KiB": func(f *forgery) {
			f.write(schema, "{}"+strings.Repeat(" ", maxSchemaBytes-1))
		},
		"longer than the limit of 1 MiB": func(f *forgery) {
			f.write(lines, strings.Repeat("x", textfile.MaxCaseBytes+1))
		},
		"does not match its own sha256": func(f *forgery) { f.replace(lines, "Be friendly", "Be fiendly") },
		"line 1: this version folds": func(f *forgery) {
			f.replace(dataset.VectorsFile, `"matches":true`, `"matches":false`)
		},
		"cases.parquet cannot be read": func(f *forgery) { f.write(table, f.read(table)[:2000]) },
		`row 1 differs from cases.jsonl in "canary"`: func(f *forgery) {
			f.editCases(each(func(c *dataset.Case) { c.Canary = "x" }), table)
		},
		"cases.parquet has more rows": func(f *forgery) { f.editCases(twice, table) },
		"and so the same ids":         func(f *forgery) { f.editCases(twice, lines, table) },
		"has the wrong id": func(f *forgery) {
			f.editCases(each(func(c *dataset.Case) { c.Messages[1].Content += " Thanks." }), lines, table)
		},
		`coupon.lookup.s1v0 breaks the rule "identity" in messages[0].content at byte 3`: func(f *forgery) {
			f.editCases(func(cases []*dataset.Case) []*dataset.Case {
				cases[1].Messages[0].Content = cases[1].Messages[0].Content[:3] + "~"
				return cases
			}, lines, table)
		},
		`breaks the rule "ideal"`: func(f *forgery) {
			f.editCases(each(func(c *dataset.Case) { c.Ideal.Reply = "No." }), lines, table)
		},
		"cases.jsonl is not what the sources give": func(f *forgery) {
			f.replace("sources/templates/search.toml", "Be friendly", "Be curt")
		},
		"rebuild it with that version": func(f *forgery) { f.manifest.Generator = "0.0.1" },

		// Nothing outside the folder is read, though what is there would pass.
		"not a plain path inside": func(f *forgery) {
			put(f.path("../outside"), f.read(lines))
			f.manifest.Files = append(f.manifest.Files,
				dataset.File{Path: "../outside", SHA256: f.manifest.Hash(lines)})
		},
		"escapes": func(f *forgery) {
			must(0, os.Rename(f.path(lines), f.path("../outside")))
			must(0, os.Symlink("../outside", f.path(lines)))
		},
		"holds a $ref": func(f *forgery) {
			put(f.path("../outside"), "{}")
			f.write(schema, fmt.Sprintf(`{"$ref": %q}`, "file://"+filepath.ToSlash(f.path("../outside"))))
		},
		"schema.json cannot be used": func(f *forgery) {
			put(f.path("../outside"), `{"$schema": "https://json-schema.org/draft/2020-12/schema"}`)
			f.write(schema, fmt.Sprintf(`{"$schema": %q}`, "file://"+filepath.ToSlash(f.path("../outside"))))
		},
	} {
		f := &forgery{filepath.Join(t.TempDir(), "release"), must(dataset.ReadManifest(os.DirFS(original)))}
		must(0, os.CopyFS(f.dir, os.DirFS(original)))
		forge(f)
		put(f.path(dataset.ManifestFile), string(must(json.Marshal(f.manifest))))
		_, err := Verify(t.Context(), f.dir, VerifyOptions{Rebuild: true})
		wantError(t, err, want)
	}
	if _, err := Verify(t.Context(), original, VerifyOptions{Rebuild: true}); err != nil {
		t.Error(err)
	}
}
