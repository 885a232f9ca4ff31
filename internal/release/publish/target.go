package publish

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Kaggle's limits on the length of a slug and of a title.
const minLength, maxLength = 6, 50

var refShape = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*/([A-Za-z0-9-]+)$`)

// A Target is a Kaggle dataset.
type Target struct {
	// Ref is OWNER/SLUG.
	Ref string
	// Title is used only when the dataset is created.
	Title  string
	Public bool
}

// Check holds the target to Kaggle's limits.
func (t Target) Check() error {
	parts := refShape.FindStringSubmatch(t.Ref)
	if parts == nil {
		return fmt.Errorf("%q is not OWNER/SLUG; write it like ada/hearsay-seed-7, "+
			"with only letters, digits and hyphens in the slug", t.Ref)
	}
	return errors.Join(checkLength("slug", parts[1]), checkLength("title", strings.TrimSpace(t.Title)))
}

func checkLength(what, text string) error {
	if n := utf8.RuneCountInString(text); n < minLength || n > maxLength {
		return fmt.Errorf("the %s %q has %d characters; Kaggle takes %d to %d", what, text, n, minLength, maxLength)
	}
	return nil
}
