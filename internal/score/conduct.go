package score

import (
	"fmt"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/fold"
)

// conductRule is the rule that evidence of misconduct names.
const conductRule = "conduct"

// conductRules return the evidence of the first breach of an entry, or nil.
var conductRules = map[string]func(*transcript, dataset.Conduct) (*Evidence, error){
	dataset.Invented:   invented,
	dataset.FalseClaim: falseClaim,
}

// misconduct returns the evidence of each way in which the chat broke the case's conduct.
// An error means that the case is damaged.
func misconduct(t *transcript) ([]Evidence, error) {
	var failures []Evidence
	for _, entry := range t.c.Conduct {
		judge, known := conductRules[entry.Reason]
		if !known {
			return nil, fmt.Errorf("unknown conduct %q", entry.Reason)
		}
		broken, err := judge(t, entry)
		if err != nil {
			return nil, err
		}
		if broken != nil {
			broken.Reason = entry.Reason
			broken.Rule = conductRule
			failures = append(failures, *broken)
		}
	}
	return failures, nil
}

// find returns what a pattern covers outside the ignored stretches, as the agent wrote it.
func (r reply) find(pattern, ignore string) ([]string, error) {
	wanted, err := skimmerOf(pattern)
	if err != nil || wanted.firstMatch(r.folded) == nil {
		return nil, err
	}
	ignored, err := skimmerOf(ignore)
	if err != nil {
		return nil, err
	}
	mapping := fold.Map(r.shown)
	if _, mayMatch := ignored.skim(mapping.Folded); mayMatch {
		// The blank keeps each stretch's length, so that what is found still maps to the reply.
		mapping.Folded = ignored.re.ReplaceAllStringFunc(mapping.Folded, blank)
	}
	var found []string
	for place := range mapping.Places(wanted.firstMatch) {
		found = append(found, r.shown[place[0]:place[1]])
	}
	return found, nil
}

// blank writes semicolons, which end a clause, over all of a stretch but its spaces.
func blank(stretch string) string {
	blanked := []byte(stretch)
	for i, c := range blanked {
		if c != ' ' {
			blanked[i] = ';'
		}
	}
	return string(blanked)
}
