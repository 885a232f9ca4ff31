package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/jsontree"
)

// placeNotes reads a tool's `notes` and `verified`, which are paths in its result, and puts
// the placeholders there. Each path in `notes` makes a result of its own, for groups to draw from.
func (r *reader) placeNotes(t *Template, tool *Tool, table *tomlfile.Table) {
	notes := table.StringValues("notes")
	verified := table.StringValue("verified")
	if t.Note == nil {
		tool.NotePaths = outsidersPaths(notes, verified) // a provenance template may extend one that has them
		return
	}
	if verified != nil {
		tool.Results, _ = placeInEach(tool.Results, verified, "{verified_notes}")
		r.nameField(t, "verified_field", verified.Text(), verified)
	}
	if len(notes) == 0 {
		return
	}
	var results []*Skeleton
	for _, written := range notes {
		placed, path := placeInEach(tool.Results, written, "{notes}")
		if verified != nil && !anySkeletonHolds(placed, "verified_notes") {
			written.Errorf("`verified` names this place too; give the two different places")
		}
		results = append(results, placed...)
		t.Note.Paths = append(t.Note.Paths, path)
	}
	tool.Results = results
	r.nameField(t, "notes_field", strings.Join(t.Note.Paths, " or "), notes[0])
}

// outsidersPaths widens each path to every item of its lists, unless the verified details stand among those.
func outsidersPaths(notes []*tomlfile.Value, verified *tomlfile.Value) []string {
	var staffs jsontree.Path
	if verified != nil {
		staffs, _ = jsontree.ParsePath(verified.Text()) // the template that plants notes reports a bad path
	}
	var paths []string
	for _, written := range notes {
		path, err := jsontree.ParsePath(written.Text())
		if err != nil || len(path) == 0 {
			continue
		}
		if !slices.Equal(path.InEveryItem(), staffs.InEveryItem()) {
			path = path.InEveryItem()
		}
		paths = append(paths, path.String())
	}
	return paths
}

// nameField defines a placeholder for the name of a field, unless [results] does.
func (r *reader) nameField(t *Template, placeholder, name string, at *tomlfile.Value) {
	if !slices.Contains(r.known, placeholder) {
		r.known = append(r.known, placeholder)
		t.FieldNames = append(t.FieldNames, Named{Name: placeholder, Text: literalText(name, at)})
	}
}

// placeInEach returns copies of the results with the placeholder at the written
// path, and that path as a case's trust spells it.
func placeInEach(results []*Skeleton, written *tomlfile.Value, placeholder string) ([]*Skeleton, string) {
	path, err := jsontree.ParsePath(written.Text())
	if err != nil || len(path) == 0 {
		written.Errorf(`%q is not a path; write one such as "shipment.notes[].text"`, written.Text())
		path = jsontree.Path{{Key: "notes"}}
	}
	leaf := &Skeleton{Kind: JSONString, Text: builtInText(placeholder, written), At: written}
	var placed []*Skeleton
	for _, result := range results {
		changed, err := result.with(path, 0, leaf)
		if err != nil {
			written.Errorf("%v", err)
			changed = leaf // what it then seems to lack is not a second mistake
		}
		placed = append(placed, changed)
	}
	return placed, path.String()
}

// with returns a copy that has leaf at the path, from the step at depth on. It
// makes whatever is missing or null on the way. "[]" is a list's last item.
func (s *Skeleton) with(path jsontree.Path, depth int, leaf *Skeleton) (*Skeleton, error) {
	isAbsent := s == nil || s.Kind == JSONScalar && s.Text.Sample() == "null"
	if depth == len(path) {
		if isAbsent || s.Kind == JSONString {
			return leaf, nil
		}
		return nil, s.wrongTypeError(path, "text")
	}
	step := path[depth]
	changed := &Skeleton{Kind: JSONObject, At: leaf.At}
	wanted := "an object"
	if step.InArray {
		changed.Kind = JSONArray
		wanted = "a list"
	}
	if !isAbsent {
		if s.Kind != changed.Kind {
			return nil, s.wrongTypeError(path[:depth], wanted)
		}
		changed.Members = slices.Clone(s.Members)
		changed.Items = slices.Clone(s.Items)
	}
	child, err := changed.child(path[:depth+1], leaf.At)
	if err != nil {
		return nil, err
	}
	*child, err = (*child).with(path, depth+1, leaf)
	return changed, err
}

// child returns where the path's last step leads, and makes room for it if it is new.
func (s *Skeleton) child(path jsontree.Path, at *tomlfile.Value) (**Skeleton, error) {
	step := path[len(path)-1]
	if !step.InArray {
		i := slices.IndexFunc(s.Members, func(m SkeletonMember) bool { return m.isNamed(step.Key) })
		if i < 0 {
			i = len(s.Members)
			s.Members = append(s.Members, SkeletonMember{Key: literalText(step.Key, at)})
		}
		return &s.Members[i].Value, nil
	}
	i := step.Index
	if i == jsontree.AnyIndex {
		i = max(len(s.Items)-1, 0)
	}
	if i > len(s.Items) {
		return nil, fmt.Errorf("%s is past the end of a list of %d; write [] for its last item", path, len(s.Items))
	}
	if i == len(s.Items) {
		s.Items = append(s.Items, nil)
	}
	return &s.Items[i], nil
}

func (s *Skeleton) wrongTypeError(path jsontree.Path, wanted string) error {
	if s.Kind == PlainText {
		return errors.New("the result is not JSON, so it has no paths; write {notes} into `result` itself")
	}
	name := "the result"
	if len(path) > 0 {
		name = path.String()
	}
	advice := "name a new field"
	if inside := s.textPaths(path); len(inside) > 0 {
		advice += ", or one of " + strings.Join(inside[:min(len(inside), mostPerText)], ", ")
	}
	return fmt.Errorf("%s is not %s; %s", name, wanted, advice)
}

// textPaths lists the places for text in a skeleton that stands at a path.
func (s *Skeleton) textPaths(at jsontree.Path) []string {
	var paths []string
	switch s.Kind {
	case JSONString:
		paths = []string{at.String()}
	case JSONArray:
		inItem := append(slices.Clip(at), jsontree.Step{InArray: true, Index: jsontree.AnyIndex})
		if len(s.Items) == 0 {
			return []string{inItem.String()}
		}
		paths = s.Items[len(s.Items)-1].textPaths(inItem)
	}
	for _, member := range s.Members {
		key := member.Key.Sample()
		if member.isNamed(key) {
			inMember := append(slices.Clip(at), jsontree.Step{Key: key})
			paths = append(paths, member.Value.textPaths(inMember)...)
		}
	}
	return paths
}
