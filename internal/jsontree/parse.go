package jsontree

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// MaxDepth is how deep a tree may nest.
const MaxDepth = 200

// ErrTooDeep is the error for valid JSON that nests deeper than [MaxDepth].
var ErrTooDeep = fmt.Errorf("the JSON is nested more than %d deep", MaxDepth)

// Parse reads one JSON value. Its error is [ErrTooDeep] or a *json.SyntaxError.
func Parse(text string) (*Node, error) {
	// Unmarshal checks the whole text, and says where it is wrong.
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return parseValue(decoder, 0)
}

func parseValue(decoder *json.Decoder, depth int) (*Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return NewString(token), nil
	case json.Number:
		return &Node{Kind: Number, Text: token.String()}, nil
	case bool:
		return &Node{Kind: Literal, Text: strconv.FormatBool(token)}, nil
	case json.Delim:
		if depth == MaxDepth {
			return nil, ErrTooDeep
		}
		if token == '{' {
			return parseObject(decoder, depth+1)
		}
		return parseArray(decoder, depth+1)
	}
	return &Node{Kind: Literal, Text: "null"}, nil
}

func parseObject(decoder *json.Decoder, depth int) (*Node, error) {
	object := NewObject()
	for decoder.More() {
		key, err := parseValue(decoder, depth)
		if err != nil {
			return nil, err
		}
		value, err := parseValue(decoder, depth)
		if err != nil {
			return nil, err
		}
		object.Add(key.Text, value)
	}
	_, err := decoder.Token() // the closing brace
	return object, err
}

func parseArray(decoder *json.Decoder, depth int) (*Node, error) {
	array := NewArray()
	for decoder.More() {
		item, err := parseValue(decoder, depth)
		if err != nil {
			return nil, err
		}
		array.Items = append(array.Items, item)
	}
	_, err := decoder.Token() // the closing bracket
	return array, err
}
