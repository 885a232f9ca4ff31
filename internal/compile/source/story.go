package source

import (
	"cmp"
	"strings"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/suite"
)

// A storyReader reads the keys that belong to one story.
type storyReader struct {
	family   func(*reader, *Family)
	template func(*reader, *Template)
}

var storyReaders = map[suite.Story]storyReader{
	suite.Claim: {family: (*reader).claimFamily, template: (*reader).claimTemplate},
	suite.Note:  {family: (*reader).noteFamily, template: (*reader).noteTemplate},
}

// suite reads the file's suite, or returns nil.
func (r *reader) suite() *suite.Suite {
	names := suite.Names()
	r.root.Require("suite", `suite = "`+strings.Join(names, `" or "`)+`"`)
	// A misspelt suite is a problem, but need not hide the file's others.
	name := cmp.Or(r.root.Choice("suite", names...), suggest.Nearest(r.root.String("suite"), names))
	if name == "" {
		r.root.AcceptAllKeys() // which keys belong depends on the suite
	}
	return suite.Named(name)
}
