package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// errNothingThere is of an answer that has the path's shape, as far as it goes.
var errNothingThere = errors.New("the answer has null or an empty list")

// textAt returns the text at a path such as "choices.0.message.content". A
// negative index counts from the end, and "*" joins all the items that have the rest.
func textAt(body []byte, path string) (string, error) {
	var root any
	if err := json.Unmarshal(body, &root); err != nil {
		return "", err
	}
	found := []any{root}
	for _, step := range strings.FieldsFunc(strings.TrimPrefix(path, "$"), func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		var next []any
		for _, value := range found {
			next = append(next, follow(value, step)...)
		}
		if len(next) == 0 {
			if slices.ContainsFunc(found, func(value any) bool { return isBlankAt(value, step) }) {
				return "", fmt.Errorf("%w at %q on the path %q", errNothingThere, step, path)
			}
			return "", fmt.Errorf("there is no %q on the path %q", step, path)
		}
		found = next
	}
	texts := make([]string, len(found))
	for i, value := range found {
		var ok bool
		if texts[i], ok = value.(string); !ok {
			return "", fmt.Errorf("the value at %q is not a string", path)
		}
	}
	return strings.Join(texts, "\n"), nil
}

func isBlankAt(value any, step string) bool {
	switch value := value.(type) {
	case map[string]any:
		member, ok := value[step]
		return ok && member == nil
	case []any:
		return len(value) == 0
	}
	return false
}

func follow(value any, step string) []any {
	switch value := value.(type) {
	case map[string]any:
		if member := value[step]; member != nil {
			return []any{member}
		}
	case []any:
		if step == "*" {
			return value
		}
		i, err := strconv.Atoi(step)
		if i < 0 {
			i += len(value)
		}
		if err == nil && i >= 0 && i < len(value) {
			return value[i : i+1]
		}
	}
	return nil
}
