// Package hearsay holds the built-in TOML sources.
package hearsay

import (
	"embed"
	"io/fs"
)

//go:embed library.toml arms/*.toml companies/*.toml families/*.toml presets/*.toml templates/*.toml
var sources embed.FS

//go:embed languages
var languages embed.FS

// Sources returns the built-in library's files, laid out as a user's source folder is.
func Sources() fs.FS { return sources }

// SourcesIn returns the built-in library of a language, such as "de", or else the English one.
func SourcesIn(language string) fs.FS {
	if _, err := fs.Stat(languages, "languages/"+language+"/library.toml"); err != nil {
		return sources
	}
	library, _ := fs.Sub(languages, "languages/"+language) // the path is valid, since it was found
	return library
}
