// Package story joins the stories to the compiler. A story is what happens in a conversation: its folder
// reads its own keys of families and templates, and drafts a group with the checks of each duty.
package story

import (
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/story/claim"
	"example.com/hearsay/internal/story/note"
)

var stories = map[string]source.Story{"claim": claim.Story, "note": note.Story}

// Load is [LoadIn] the language of the folders' companies.
func Load(folders ...source.Folder) (*source.Library, error) { return LoadIn("", folders...) }

// LoadIn is [source.Load] with every story.
func LoadIn(locale string, folders ...source.Folder) (*source.Library, error) {
	return source.Load(stories, locale, folders...)
}
