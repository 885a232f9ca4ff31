// Package python holds the source of the Python package, so that an export or
// a notebook carries the very code that is installed and tested.
package python

import (
	"embed"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/samber/lo"
)

//go:embed src/hearsay/*.py
var files embed.FS

var relativeImport = regexp.MustCompile(`(?m)^from \.(\w+) import (?:\([^)]*\)|.*)\n`)

// Bundle returns, by file name, the named modules and all that they import, with an __init__.py
// of their public names. The rest of the package stays out, and so cannot change a release's hashes.
func Bundle(modules ...string) map[string]string {
	bundle := map[string]string{}
	for len(modules) > 0 {
		name := modules[0] + ".py"
		modules = modules[1:]
		if _, has := bundle[name]; has {
			continue
		}
		bundle[name] = read(name)
		for _, imported := range relativeImport.FindAllStringSubmatch(bundle[name], -1) {
			modules = append(modules, imported[1])
		}
	}
	var public strings.Builder
	for _, imported := range relativeImport.FindAllStringSubmatch(read("__init__.py"), -1) {
		if _, has := bundle[imported[1]+".py"]; has {
			public.WriteString(imported[0])
		}
	}
	bundle["__init__.py"] = public.String()
	return bundle
}

// Literal returns a [Bundle] as a Python dict, which a JSON object of strings is.
func Literal(modules ...string) string {
	dict, _ := json.MarshalIndent(Bundle(modules...), "", "    ") // strings always encode
	return string(dict)
}

// read panics on a wrong name, since the files are embedded.
func read(name string) string {
	return string(lo.Must(files.ReadFile("src/hearsay/" + name)))
}
