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

// textAt returns the text at a path. Where the path leads to several texts, they are joined.
func textAt(body []byte, path string) (string, error) {
	found, err := valuesAt(body, path)
	if err != nil {
		return "", err
	}
	texts := make([]string, len(found))
	for i, value := range found {
		text, ok := value.(string)
		if !ok {
			return "", fmt.Errorf("the value at %q is not a string", path)
		}
		texts[i] = text
	}
	return strings.Join(texts, "\n"), nil
}

// valuesAt follows a path such as "choices.0.message.content". A negative index
// counts from the end, and "*" takes all the items that have the rest.
func valuesAt(body []byte, path string) ([]any, error) {
	var root any
	if err := json.Unmarshal(body, &root); err != nil {
		return nil, err
	}
	return valuesIn(root, path)
}

func valuesIn(root any, path string) ([]any, error) {
	found := []any{root}
	for _, step := range pathSteps(path) {
		var next []any
		for _, value := range found {
			next = append(next, follow(value, step)...)
		}
		if len(next) == 0 {
			if slices.ContainsFunc(found, func(value any) bool { return isBlankAt(value, step) }) {
				return nil, fmt.Errorf("%w at %q on the path %q", errNothingThere, step, path)
			}
			return nil, fmt.Errorf("there is no %q on the path %q", step, path)
		}
		found = next
	}
	return found, nil
}

func pathSteps(path string) []string {
	isSeparator := func(r rune) bool { return strings.ContainsRune(".[]", r) }
	return strings.FieldsFunc(strings.TrimPrefix(path, "$"), isSeparator)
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
