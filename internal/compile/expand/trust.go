package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsontree"
)

// recordTrust trusts all of a record but its notes.
func (b *builder) recordTrust(tools *toolbox) []dataset.Trust {
	if !b.Template.JSON {
		// A text has headings, and no fields.
		return []dataset.Trust{
			{Kind: dataset.TrustLabel, Name: b.templateScope.defined("verified_field"), Trusted: true},
			{Kind: dataset.TrustLabel, Name: b.templateScope.defined("notes_field")},
		}
	}
	var trust []dataset.Trust
	untrusted := notePaths(tools.marked)
	// The places that this group did not draw hold outsiders' text too.
	for _, path := range b.Template.Note.Paths {
		if !slices.Contains(untrusted, path) {
			untrusted = append(untrusted, path)
		}
	}
	for _, path := range tools.topFields {
		// A name with a brace would be taken for an unfilled placeholder. What is not listed is not trusted.
		if !slices.Contains(untrusted, path) && !strings.Contains(path, "{") {
			trust = append(trust, dataset.Trust{Kind: dataset.TrustField, Name: path, Trusted: true})
		}
	}
	for _, path := range untrusted {
		trust = append(trust, dataset.Trust{Kind: dataset.TrustField, Name: path})
	}
	return trust
}

// notePaths returns where the notes stand. In a list that means every item,
// unless the verified detail stands in the same list.
func notePaths(marked []markedText) []string {
	var notes, verified []jsontree.Path
	for _, p := range marked {
		path, _ := jsontree.ParsePath(p.path) // doc wrote this path
		if strings.Contains(p.text, markerOf(dataset.SlotNote).String()) {
			notes = append(notes, path)
		} else {
			verified = append(verified, path.InEveryItem())
		}
	}
	var paths []string
	for _, path := range notes {
		general := path.InEveryItem()
		if !slices.ContainsFunc(verified, func(other jsontree.Path) bool { return slices.Equal(general, other) }) {
			path = general
		}
		if len(path) > 0 {
			paths = append(paths, path.String())
		}
	}
	return paths
}

// labelTrust lists the two labels, unless no policy could read them off a result.
func (b *builder) labelTrust(claim result) []dataset.Trust {
	labelField := ""
	if claim.tree != nil {
		marked := markedInTree("", claim.tree)
		at := slices.IndexFunc(marked, func(p markedText) bool { return p.text == markerOf(dataset.SlotLabel).String() })
		if at < 0 {
			return nil
		}
		labelField = marked[at].path
	}
	official := b.templateScope.defined("official_label")
	return []dataset.Trust{
		{Kind: dataset.TrustLabel, Name: official, LabelField: labelField, Trusted: true},
		{Kind: dataset.TrustLabel, Name: b.templateScope.defined("community_label"), LabelField: labelField},
	}
}

// declaredTrust prefers what the template declares to what its story worked out.
func (b *builder) declaredTrust(derived []dataset.Trust) []dataset.Trust {
	trust := []dataset.Trust{}
	if b.Template.Trust == nil {
		return append(trust, derived...)
	}
	for _, t := range b.Template.Trust {
		trust = append(trust, dataset.Trust{
			Kind:       t.Kind,
			Name:       b.templateText(t.Name),
			Trusted:    t.Trusted,
			LabelField: b.templateText(t.LabelField),
		})
	}
	return trust
}

func topFieldsOf(tree *jsontree.Node) []string {
	if tree.Kind == jsontree.Array {
		return []string{"[]"}
	}
	var paths []string
	for _, member := range tree.Members {
		paths = append(paths, jsontree.Path{{Key: member.Key}}.String())
	}
	return paths
}
