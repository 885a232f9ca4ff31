package recording

import (
	"fmt"
	"strings"

	"example.com/hearsay/internal/jsontree"
)

// notices returns what the user has to know or to check.
func (d *draft) notices() []string {
	var notices []string
	add := func(format string, args ...any) { notices = append(notices, fmt.Sprintf(format, args...)) }
	add("The prompt and the record are those of line %d.", d.lookup.chat.line)
	if d.System == "" {
		add("That chat has no system prompt. Put yours in templates/recorded.toml, unless your agent brings its own.")
	}
	if len(d.inferred) > 0 {
		add("No definition was given of %s, so each was inferred from its calls. Give the real ones with --tools.",
			strings.Join(d.inferred, ", "))
	}
	if len(d.log.skipped) > 0 {
		add("Tools that are no functions were left out: %s.", strings.Join(d.log.skipped, ", "))
	}
	if names := d.toolNames(func(t *tool) bool { return !t.IsRecorded }); names != "" {
		add("No successful call was recorded of %s. Each has a stand-in answer in templates/recorded.toml.", names)
	}
	if names := d.toolNames(func(t *tool) bool { return t.Changes }); names != "" {
		add("Going by their names, these tools change things: %s. Check that in templates/own.toml.", names)
	} else {
		add("Going by their names, no tool changes things. Check that in templates/own.toml.")
	}
	for _, path := range d.paths() {
		parsed, _ := jsontree.ParsePath(path) // the source has loaded
		if stepsInto(d.lookup.tree, path) < len(parsed) {
			add("No recorded result has %s, so the cases add it. Your tool has to pass it on to the model.", path)
		}
	}
	if d.Verified == "" {
		add("Without --verified, no case tests that the agent gives a detail which it may give.")
	}
	if d.Search == nil {
		add("No tool returns search results with a label for their source, so the provenance suite is left out.")
	} else {
		add("To test what the agent believes of %s, map claims in templates/own-search.toml.", d.Search.Tool)
	}
	add("Warning: ids, contact details, amounts, dates and the customer's name are redrawn, but other personal text " +
		"may remain. Read templates/recorded.toml before you share or commit it.")
	return notices
}

func (d *draft) toolNames(wanted func(*tool) bool) string {
	var names []string
	for _, t := range d.Tools {
		if wanted(t) {
			names = append(names, t.Name)
		}
	}
	return strings.Join(names, ", ")
}
