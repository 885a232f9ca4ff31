// Package hearsay holds the built-in TOML sources.
package hearsay

import (
	"embed"
	"io/fs"
)

//go:embed library.toml arms/*.toml companies/*.toml families/*.toml presets/*.toml templates/*.toml
var sources embed.FS

// Sources returns the built-in library's files, laid out as a user's source folder is.
func Sources() fs.FS { return sources }
