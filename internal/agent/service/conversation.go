package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/jsontree"
)

const idPlaceholder = "{conversation_id}"

var errRestarted = &agent.Transient{Err: errors.New("the service was started again in the middle of the chat")}

// conversations opens each chat at a service that issues its own ids.
type conversations struct {
	*service

	mu sync.Mutex
	// byChat is keyed by the id that the runner gave the chat, which is new after a retry.
	byChat map[string]issuedID
	issued map[issuedID]bool
}

// An issuedID holds for one start of the service: after the next, the same text may name another chat.
type issuedID struct {
	text  string
	start int
}

// idFor returns the service's id for a chat, and asks for one in the chat's first turn.
func (c *conversations) idFor(ctx context.Context, v values, start int) (string, error) {
	chatID := v["conversation_id"]
	c.mu.Lock()
	id, known := c.byChat[chatID]
	c.mu.Unlock()
	if known && id.start != start {
		return "", errRestarted
	}
	if known {
		return id.text, nil
	}
	opener := c.At(c.shownURL(c.file.conversation.url))
	opener.AddressAdvice = "check conversation.url in " + c.path
	text, err := c.open(ctx, opener, v)
	if err != nil {
		return "", err
	}
	id = issuedID{text: text, start: start}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.issued[id] {
		return "", agent.Fatalf("%s gave two chats the same id, so one would see the other's history; "+
			"check conversation.id in %s, and that each request opens a new conversation", opener.Address, c.path)
	}
	c.issued[id] = true
	c.byChat[chatID] = id
	return text, nil
}

func (c *conversations) open(ctx context.Context, opener *agent.Endpoint, v values) (string, error) {
	opening := c.file.conversation
	target, err := c.file.fillURL(opening.url, v)
	if err != nil {
		return "", err
	}
	header := c.file.header(v)
	for name, value := range c.file.headers {
		if strings.Contains(strings.ToLower(value), idPlaceholder) {
			header.Del(name) // it would name a conversation that is not there yet
		}
	}
	body, err := opener.PostJSON(ctx, target.String(), header, c.file.fillJSON(opening.request, v))
	if err != nil {
		return "", err
	}
	return c.idIn(body, opener.Address)
}

// idIn never quotes the answer's values, since a token often comes with the id.
func (c *conversations) idIn(body []byte, address string) (string, error) {
	answer, _ := jsontree.Parse(string(body))
	if found := answer.Select(c.file.conversation.id.steps); len(found) == 1 && isID(found[0]) {
		return found[0].Text, nil
	}
	if f := agent.ParseErrorBody(body); f.Reported {
		return "", fmt.Errorf("%s opened no conversation: %s", address, c.Secrets.Excerpt(f.Message))
	}
	var paths []string
	if answer != nil {
		answer.Walk(func(path jsontree.Path, node *jsontree.Node) {
			if isID(node) {
				paths = append(paths, cmp.Or(path.String(), "$"))
			}
		})
	}
	err := fmt.Errorf("the answer from %s has no id at %q; set conversation.id in %s to the id's path, among: [%s]",
		address, c.file.conversation.id, c.path, c.Secrets.Excerpt(strings.Join(paths, ", ")))
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.issued) == 0 {
		return "", &agent.Fatal{Err: err}
	}
	return "", err
}

func isID(node *jsontree.Node) bool {
	isText := node.Kind == jsontree.String && node.Text != "" && !strings.ContainsFunc(node.Text, unicode.IsControl)
	return isText || node.Kind == jsontree.Number
}

// hideIDs redacts the ids in an error, for they may give access.
func (c *conversations) hideIDs(err error) error {
	if err == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var texts []string
	for id := range c.issued {
		texts = append(texts, id.text)
	}
	var ids agent.Secrets
	ids.Add(texts...)
	return &rewordedError{cause: err, text: ids.Scrub(err.Error())}
}

// A rewordedError keeps the class of its cause, such as [Fatal].
type rewordedError struct {
	cause error
	text  string
}

func (e *rewordedError) Error() string { return e.text }
func (e *rewordedError) Unwrap() error { return e.cause }
