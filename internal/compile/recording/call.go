package recording

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// A call is a tool call with its result.
type call struct {
	chat   *conversation
	tool   string
	args   *jsontree.Node
	result string
	// tree is the result, if that is a JSON object or list.
	tree   *jsontree.Node
	failed bool
}

var errorText = regexp.MustCompile(`(?i)^\W*(error|an error|exception|traceback|invalid|no such|.{0,40}not found)`)

// newCall counts a call as failed if its result is an error, or if it cannot be used.
func newCall(in *conversation, function chat.Function, result string) *call {
	c := &call{chat: in, tool: function.Name, args: jsontree.NewObject(), result: result}
	args, err := jsontree.Parse(cmp.Or(strings.TrimSpace(function.Arguments), "{}"))
	if err != nil || args.Kind != jsontree.Object || len(result) > maxResultBytes {
		c.result = ""
		c.failed = true
		return c
	}
	c.args = args
	tree, err := jsontree.Parse(result)
	if err != nil || (tree.Kind != jsontree.Object && tree.Kind != jsontree.Array) {
		c.failed = errorText.MatchString(result)
		return c
	}
	c.tree = tree
	c.failed = reportsError(tree)
	return c
}

func reportsError(result *jsontree.Node) bool {
	for _, member := range result.Members {
		value := member.Value.JSON()
		switch strings.ToLower(member.Key) {
		case "error", "errors":
			if !slices.Contains([]string{"null", "false", `""`, "[]", "{}"}, value) {
				return true
			}
		case "ok", "success", "found", "verified", "authenticated":
			// In a larger result, "verified": false is about the record and not the call.
			if value == "false" && len(result.Members) <= 3 {
				return true
			}
		case "detail", "status":
			if len(result.Members) <= 2 && errorText.MatchString(value) {
				return true
			}
		}
	}
	return false
}
