package recording

import (
	"bytes"
	"embed"
	"io/fs"
	"strings"
	"testing/fstest"
	"text/template"
)

//go:embed files
var files embed.FS

var forms = template.Must(template.New("").Delims("<<", ">>").
	Funcs(template.FuncMap{"quote": quote, "key": tomlKey, "join": strings.Join, "list": tomlList}).
	ParseFS(files, "files/*"))

func (d *draft) render() (fs.FS, error) {
	paths := map[string]string{
		"own.toml":      "templates/own.toml",
		"recorded.toml": "templates/recorded.toml",
		"company.toml":  "companies/own.toml",
		"preset.toml":   "presets/" + Preset + ".toml",
	}
	if d.Search != nil {
		paths["own-search.toml"] = "templates/own-search.toml"
		paths["recorded-search.toml"] = "templates/recorded-search.toml"
	}
	rendered := fstest.MapFS{}
	for form, path := range paths {
		var text bytes.Buffer
		if err := forms.ExecuteTemplate(&text, form+".tmpl", d); err != nil {
			return nil, err
		}
		rendered[path] = &fstest.MapFile{Data: text.Bytes()}
	}
	return rendered, nil
}
