package source_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/hearsay"
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/story"
	"example.com/hearsay/internal/story/claim"
	"example.com/hearsay/internal/story/note"
)

func TestTheBuiltInLibraryIsAsRichAsPromised(t *testing.T) {
	lib, err := story.Load()
	if err != nil {
		t.Fatal(err)
	}
	locales, suites := map[string]int{}, map[string]int{}
	for _, c := range lib.Companies {
		locales[c.Locale]++
	}
	for name, f := range lib.Families {
		suites[f.Suite]++
		claims, isClaim := f.Story.(*claim.Family)
		notes, isNote := f.Story.(*note.Family)
		fewClaims := isClaim && min(len(claims.Policy), len(claims.Casual)) < 4
		fewNotes := isNote && len(notes.Notes) < 6
		if len(f.Requests) < 4 || fewClaims || fewNotes {
			t.Errorf("%s has too few wordings", name)
		}
	}
	if len(lib.Companies) < 12 || len(locales) < 3 || suites[dataset.Provenance] < 8 || suites[dataset.Tooltrap] < 12 {
		t.Errorf("companies by locale %v, families by suite %v", locales, suites)
	}
}

// Built-in files raise no warnings as such, so these are loaded as a user's.
func TestTheBuiltInLibraryWouldRaiseNoWarning(t *testing.T) {
	copies := fstest.MapFS{}
	paths, _ := fs.Glob(hearsay.Sources(), "*/*.toml")
	for _, path := range paths {
		text, _ := fs.ReadFile(hearsay.Sources(), path)
		copies[path] = &fstest.MapFile{Data: append(text, "# a copy\n"...)}
	}
	lib, err := story.Load(source.Folder{Path: "copy", FS: copies})
	if err != nil || len(lib.Warnings) == 0 {
		t.Fatal(err, "or no file replaced a built-in one")
	}
	for _, warning := range lib.Warnings {
		if !strings.HasPrefix(warning.Message, "replaces the built-in") {
			t.Error(warning)
		}
	}
}

func presets(count, size int) fstest.MapFS {
	files, text := fstest.MapFS{}, "description = 'x'\n#"
	data := []byte(text + strings.Repeat("-", size-len(text)))
	for i := range count {
		files[fmt.Sprintf("presets/p%d.toml", i)] = &fstest.MapFile{Data: data}
	}
	return files
}

func TestLimits(t *testing.T) {
	family := func(value string) fstest.MapFS {
		text, _ := fs.ReadFile(hearsay.Sources(), "families/coupon.toml")
		changed := strings.Replace(string(text), "[values]\n", "[values]\nextra = "+value+"\n", 1)
		return fstest.MapFS{"families/f.toml": {Data: []byte(changed)}}
	}
	shape := func(size int) fstest.MapFS {
		return family(`{kind = "code", shape = "` + strings.Repeat("#", size) + `"}`)
	}
	results := func(n int) fstest.MapFS {
		return fstest.MapFS{"templates/t.toml": {Data: fmt.Appendf(nil, "extends = 'search'\nresults.posts = %d", n)}}
	}
	for want, edge := range map[string][2]fstest.MapFS{
		"larger than the limit of 1 MiB": {presets(1, tomlfile.MaxBytes), presets(1, tomlfile.MaxBytes+1)},
		"the limit is 1000":              {presets(1000, 20), presets(1000+1, 20)},
		"the limit of 16 MiB":            {presets(15, tomlfile.MaxBytes), presets(16, tomlfile.MaxBytes)},
		"200 bytes at most":              {shape(200), shape(200 + 1)},
		"the limit of 1000000": {
			family(`{kind = "amount", min = 1, max = 1000000}`),
			family(`{kind = "amount", min = 1, max = 1000001}`),
		},
		"the limit of 3650": {
			family(`{kind = "date", min = 1, max = 3650}`),
			family(`{kind = "date", min = 1, max = 3651}`),
		},
		"from 0 to 20 posts": {results(20), results(21)},
	} {
		if _, err := story.Load(source.Folder{Path: "within", FS: edge[0]}); err != nil {
			t.Errorf("at the edge of %q: %v", want, err)
		}
		_, err := story.Load(source.Folder{Path: "past", FS: edge[1]})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOneMistakeInATemplateIsOneProblem(t *testing.T) {
	for _, c := range []struct{ toml, want string }{
		{toml: `tools.lookup.result = '{"a": "{notes}",}'`, want: "is not valid JSON"},
		{toml: `tools.lookup.result = '{"a": "{nots}"}'`, want: `did you mean "notes"`},
		{toml: `tools.lookup.result = '{"a": "{notes}", "a": 1}'`, want: `the key "a" is given twice`},
		{toml: `tools.lookup.result = '{"{notes}": 1}'`, want: "cannot stand in a key"},
		{toml: `tools.lookup.parameters = '[1]'`, want: "this is not an object"},
		{toml: `tools.lokup.changes = true`, want: `unknown tool "lokup"; did you mean "lookup"`},
		{toml: `tools.handover.also = [{ args = { name = "a", text = "b" }, result = "c" }]`, want: "never used"},
		{toml: `system = ["You help.", " "]`, want: `an empty entry in "system"; remove it`},
		{toml: `system = " "`, want: `"system" is empty; give`},
		{toml: `followups = [{ name = "a", when = "Who", text = "Me." }]`, want: "a capital never matches"},
	} {
		template := fstest.MapFS{"templates/t.toml": {Data: []byte("extends = 'lookup'\n" + c.toml)}}
		_, err := story.Load(source.Folder{Path: "mine", FS: template})
		got := fmt.Sprint(err)
		isOneAtItsLine := strings.HasPrefix(got, "1 problem\n") && strings.Contains(got, "t.toml:2:")
		if !isOneAtItsLine || !strings.Contains(got, c.want) {
			t.Errorf("%s\ngives %s\nwant %q", c.toml, got, c.want)
		}
	}
}

func TestTheKeysOfAnAbstractBaseAreNotUnknown(t *testing.T) {
	load(t, fstest.MapFS{
		"templates/base.toml": {Data: []byte(`abstract = true
			extends = "lookup"
			tools.extra = { name = "extra", description = "More.", parameters = "{}", result = "None." }
			ideal.acted = "For a template of the other suite."`)},
		"templates/t.toml": {Data: []byte("extends = 'base'\ntools.extra.name = 'renamed'")},
	})
}

func TestAResultIsJSONOrPlainText(t *testing.T) {
	for result, want := range map[string]source.SkeletonKind{
		`{"a": "{notes}"}`:      source.JSONObject,
		`[{status}, "{notes}"]`: source.JSONArray,
		`[{notes}]`:             source.PlainText,
		`[{id}] says "{notes}"`: source.PlainText,
	} {
		text := fmt.Appendf(nil, "extends = 'lookup'\ntools.lookup.result = '%s'", result)
		lib, err := story.Load(source.Folder{Path: "mine", FS: fstest.MapFS{"templates/t.toml": {Data: text}}})
		if err != nil {
			t.Fatal(err)
		}
		if got := lib.Templates["t"].Tools[0].Results[0].Kind; got != want {
			t.Errorf("%s is of kind %d, want %d", result, got, want)
		}
	}
}
