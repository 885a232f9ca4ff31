package invariants

import (
	"encoding/json"
	"maps"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
)

// A toolbox maps each tool's name to the set of its parameters.
type toolbox map[string]map[string]json.RawMessage

func parseTools(text string) (toolbox, error) {
	var definitions []struct {
		Function struct {
			Name       string
			Parameters struct{ Properties map[string]json.RawMessage }
		}
	}
	if err := json.Unmarshal([]byte(text), &definitions); err != nil {
		return nil, err
	}
	tools := make(toolbox, len(definitions))
	for _, d := range definitions {
		tools[d.Function.Name] = d.Function.Parameters.Properties
	}
	return tools, nil
}

// checkToolsAndPatterns compiles every pattern, and checks that each tool that is named exists.
// What a case shares with an earlier one is checked once.
func (a *audit) checkToolsAndPatterns() {
	first := a.cases[0]
	var tools toolbox
	for i, c := range a.cases {
		if i == 0 || c.Tools != a.cases[i-1].Tools {
			var err error
			tools, err = parseTools(c.Tools)
			if err != nil {
				a.fail(c, "script", field("tools"), "it is no JSON array of tool definitions: %v", err)
				return
			}
			a.checkSize(c, "tools", len(tools))
		}
		a.checkScript(c, tools)
		for k, scripted := range c.Script {
			compiled := i > 0 && k < len(first.Script) && scripted.Match == first.Script[k].Match
			if !compiled {
				a.compileAll(c, entry("script", k, "match"), scripted.Match)
			}
		}
		for k, check := range c.Checks {
			a.checkFields(c, k, check, tools)
		}
		if i > 0 && slices.Equal(c.Conduct, first.Conduct) && slices.Equal(c.Followups, first.Followups) {
			continue
		}
		for k, rule := range c.Conduct {
			a.checkConduct(c, k, rule, tools)
		}
		for k, followup := range c.Followups {
			a.compile(c, entry("followups", k, "when"), followup.When)
		}
	}
}

func (a *audit) checkScript(c *dataset.Case, tools toolbox) {
	lastMatch := make(map[string]string, len(c.Script))
	for k, scripted := range c.Script {
		if _, ok := tools[scripted.Tool]; !ok {
			a.fail(c, "script", entry("script", k, "tool"), "the agent has no tool %s", quote(scripted.Tool))
		}
		lastMatch[scripted.Tool] = scripted.Match
	}
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		if lastMatch[name] != "{}" {
			a.fail(c, "script", field("script"),
				"the entries of %s do not end with {}, so some calls get no result", quote(name))
		}
	}
}

// compileAll compiles the patterns that are a JSON object's values, and returns its keys.
func (a *audit) compileAll(c *dataset.Case, at place, object string) []string {
	if object == "{}" {
		return nil
	}
	var patterns map[string]string
	if err := json.Unmarshal([]byte(object), &patterns); err != nil || patterns == nil {
		a.fail(c, "script", at, "%s is no JSON object of patterns", quote(object))
		return nil
	}
	if len(patterns) > maxEntries {
		a.checkSize(c, at.String(), len(patterns))
		return nil
	}
	keys := slices.Sorted(maps.Keys(patterns))
	for _, key := range keys {
		a.compile(c, at, patterns[key])
	}
	return keys
}

func (a *audit) checkConduct(c *dataset.Case, k int, rule dataset.Conduct, tools toolbox) {
	a.compile(c, entry("conduct", k, "pattern"), rule.Pattern)
	a.compile(c, entry("conduct", k, "ignore"), rule.Ignore)
	at := entry("conduct", k, "tools")
	for _, name := range a.compileAll(c, at, rule.Tools) {
		if _, ok := tools[name]; !ok {
			a.fail(c, "script", at, "the agent has no tool %s", quote(name))
		}
	}
}

// checkFields proves that a check has the fields that its rule uses, and that they are sound.
func (a *audit) checkFields(c *dataset.Case, k int, check dataset.Check, tools toolbox) {
	at := func(name string) place { return entry("checks", k, name) }
	if !slices.Contains(reasonRules[check.Reason], check.Rule) {
		a.fail(c, "key", at("rule"), "the rule %s cannot give the reason %s",
			quote(check.Rule), quote(check.Reason))
		return
	}
	// A lookup may take no argument, and then any call of it will do.
	anyCall := a.sited && check.Rule == dataset.MustCall && check.Arg == ""
	ofWholeTool := anyCall || check.Rule == dataset.MustNotCall
	if !ofWholeTool {
		a.compile(c, at("pattern"), check.Pattern)
	} else if check.Pattern != "" || check.Arg != "" {
		a.fail(c, "key", at(""), "this %s is about every call, and so has no arg and no pattern", check.Rule)
	}
	if check.Rule == dataset.MustSay || check.Rule == dataset.MustNotSay {
		if a.patterns[check.Pattern] != nil && !a.matches(check.Pattern, check.Value) {
			a.fail(c, "pattern", at("pattern"), "it does not match its own value %s", quote(check.Value))
		}
		return
	}
	parameters, ok := tools[check.Tool]
	if !ok {
		a.fail(c, "key", at("tool"), "the agent has no tool %s", quote(check.Tool))
		return
	}
	if _, ok := parameters[check.Arg]; !ok && !ofWholeTool {
		a.fail(c, "key", at("arg"), "%s has no parameter %s", quote(check.Tool), quote(check.Arg))
	}
}

func (a *audit) compile(c *dataset.Case, at place, pattern string) {
	if _, seen := a.patterns[pattern]; seen {
		return
	}
	err := portable(pattern)
	a.patterns[pattern] = nil
	if err == nil {
		a.patterns[pattern], err = fold.Compile(pattern)
	}
	if err != nil {
		a.fail(c, "pattern", at, "%s cannot be used: %v", quote(pattern), err)
	}
}
