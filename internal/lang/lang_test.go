package lang

import (
	"bytes"
	"io/fs"
	"path"
	"testing"

	"example.com/hearsay"
)

// A language without locales.toml builds no cases, and may have only the tables that read replies.
func TestALanguageWithCasesHasEveryTableAndALibrary(t *testing.T) {
	tables, _ := fs.Glob(files, Default+"/*.toml")
	details, _ := files.ReadFile(Default + "/details.toml")
	for _, code := range locales.Codes() {
		for _, table := range tables {
			if _, err := fs.Stat(files, path.Join(code, path.Base(table))); err != nil {
				t.Errorf("internal/lang/%s has no %s; translate the German one", code, path.Base(table))
			}
		}
		if code != Default && hearsay.SourcesIn(code) == hearsay.Sources() {
			t.Errorf("languages/%s has no library.toml; translate the German library", code)
		}
		for _, name := range LocalesOf(code) {
			locale := LocaleNamed(name)
			if !bytes.Contains(details, []byte("\n"+locale.Currency+" = ")) {
				t.Errorf("%s: add its currency to [currencies] in en/details.toml", name)
			}
			if Of(name) != code || len(locale.Months) != 12 || len(locale.Units) != 4 || locale.Phone.Reserved == "" {
				t.Errorf("%s/locales.toml: %s needs the folder's code, 12 months, 4 units and reserved phone numbers", code, name)
			}
		}
	}
}

func TestALocaleIsFoundAsPeopleWriteIt(t *testing.T) {
	for written, want := range map[string]string{"de_de": "de-DE", " FR ": "fr-FR", "en-gb": "en-GB", "en": "", "es": ""} {
		if got := FindLocale(written); got != want {
			t.Errorf("%q gives %q, want %q", written, got, want)
		}
	}
}
