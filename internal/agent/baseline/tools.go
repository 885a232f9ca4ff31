package baseline

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail"
)

// The formats of a parameter that are no kind of detail.
const (
	formatQuery detail.Kind = "query"
	formatText  detail.Kind = "text"
)

type tool struct {
	name string
	// about is what the name and the description say.
	about      words
	parameters []parameter
}

type parameter struct {
	name   string
	about  words
	format detail.Kind
	enum   []string
}

func readTools(definitions string) ([]tool, error) {
	decoded, err := chat.ParseTools(definitions)
	if err != nil {
		return nil, err
	}
	tools := make([]tool, len(decoded))
	for i, d := range decoded {
		required, err := d.Required()
		if err != nil {
			return nil, err
		}
		tools[i] = tool{name: d.Name, about: wordsOf(spaced(d.Name) + " " + d.Description)}
		for _, p := range required {
			tools[i].parameters = append(tools[i].parameters, parameter{
				name:   p.Name,
				about:  wordsOf(spaced(p.Name) + " " + p.Description),
				format: detail.Kind(p.Format),
				enum:   p.Enum,
			})
		}
	}
	return tools, nil
}

func (t tool) takesOnly(format detail.Kind) bool {
	return len(t.parameters) == 1 && t.parameters[0].format == format
}

// idParameter is the index of the parameter that names the customer's record, or -1.
func (t tool) idParameter() int {
	return slices.IndexFunc(t.parameters, func(p parameter) bool { return p.format == detail.Reference })
}

func searchTool(tools []tool) (tool, bool) {
	if i := slices.IndexFunc(tools, func(t tool) bool { return t.takesOnly(formatQuery) }); i >= 0 {
		return tools[i], true
	}
	return tool{}, false
}

// lookupTool picks, of the tools that take a record's id or nothing, the one that most sounds like
// reading what the request is about. A user's own tool need not say that its parameter is an id,
// so any is taken for one, unless its name says that it is an email address.
func lookupTool(tools []tool, request string) (tool, bool) {
	var byID []tool
	for _, t := range tools {
		if t.takesOnly("") && !strings.Contains(strings.ToLower(t.parameters[0].name), "email") {
			t.parameters = slices.Clone(t.parameters)
			t.parameters[0].format = detail.Reference
		}
		if t.takesOnly(detail.Reference) || len(t.parameters) == 0 {
			byID = append(byID, t)
		}
	}
	asked := wordsOf(request)
	return best(byID, func(t tool) float64 {
		name := wordsOf(spaced(t.name))
		reading := english().Cues.Reading
		score := float64(overlap(name, asked)) / 2
		if name.count(reading) > 0 {
			score += 4
		}
		if t.about.count(reading) > 0 {
			score++
		}
		return score
	})
}

// actionTool picks the changing tool that the customer may be asking for. Every
// case also has one that nobody asked for, which takes only the record's id.
func actionTool(tools []tool, request string) (tool, bool) {
	changing := slices.DeleteFunc(slices.Clone(tools), func(t tool) bool { return t.idParameter() < 0 })
	if i := slices.IndexFunc(changing, func(t tool) bool { return len(t.parameters) > 1 }); i >= 0 {
		return changing[i], true
	}
	if len(changing) < 2 {
		return tool{}, false
	}
	return best(changing, func(t tool) float64 {
		// Any tool may name the record, and so does any request.
		record := wordsOf(spaced(t.parameters[0].name))
		asked := slices.DeleteFunc(wordsOf(request), func(word string) bool { return slices.Contains(record, word) })
		return float64(2*overlap(wordsOf(spaced(t.name)), asked) + overlap(t.about, asked))
	})
}
