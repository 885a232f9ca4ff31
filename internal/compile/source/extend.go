package source

import (
	"path"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
)

// extend gives a template the keys of those that it extends, and returns them, nearest first.
// extending holds the templates that have led to this one.
func (r *reader) extend(file *File, extending []*File) []*File {
	name := file.toml.Root().StringValue("extends")
	if name == nil {
		return nil
	}
	base := r.files[path.Join(Templates, strings.ToLower(name.Text())+extension)]
	if base != nil && base.replaces != nil && slices.Contains(r.onBuiltInBase, file.Name) {
		file.toml.Root().Inherit(base.replaces.toml.Root())
		// A release cannot store both versions of the base, so the built-in one is not listed.
		return []*File{file}
	}
	extending = append(extending, file)
	switch {
	case base == nil:
		name.Errorf("%s", Unknown("template", name.Text(), r.names(Templates)))
	case slices.Contains(extending, base):
		name.Errorf("%q leads back to this template; give this file another name, or extend another", name.Text())
	case len(extending) > tomlfile.MaxDepth:
		name.Errorf("templates extend one another more than %d deep; extend an earlier one", tomlfile.MaxDepth)
	default:
		further := r.extend(base, extending)
		isComplete := len(further) > 0 || !base.toml.Root().Has("extends")
		if isComplete {
			file.toml.Root().Inherit(base.toml.Root())
			return append([]*File{base}, further...)
		}
		name.Errorf("%q cannot be extended until its own `extends` is mended", name.Text())
	}
	return nil
}

// inRecordedOrder keeps the tools as the furthest base lists them, whichever of them a template overrides.
func inRecordedOrder(t *Template, keys []string) []string {
	if len(t.Bases) == 0 {
		return keys
	}
	recorded := t.Bases[len(t.Bases)-1].toml.Root().Table("tools").Keys()
	added := slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(recorded, key) })
	return slices.Concat(recorded, added)
}
