package chat

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// maxEpoch tells Inspect's count of repeats from a time that another harness gives the same name.
const maxEpoch = 1000

func isInspectSample(o object) bool {
	epoch := o.get("epoch").Num
	return epoch >= 1 && epoch <= maxEpoch && !o.get("repeat").Exists()
}

// readInspectSample adds what Inspect keeps beside a sample's messages.
func (c *Chat) readInspectSample(sample object) error {
	c.Repeat = int(sample.get("epoch").Num) - 1
	output := objectOf(sample.get("output"))
	c.Model = cmp.Or(c.Model, strings.Clone(output.text("model")))
	c.Agent = cmp.Or(c.Agent, c.Model)
	for _, m := range objectOf(sample.get("modelusage")) {
		usage := objectOf(m.value)
		for _, name := range []string{"inputtokens", "inputtokenscacheread", "inputtokenscachewrite"} {
			c.Usage.InputTokens += int(usage.get(name).Num)
		}
		c.Usage.OutputTokens += int(usage.get("outputtokens").Num)
	}

	// Hearsay's own task leaves its error in the store. Another task may not.
	stored := objectOf(sample.get("store")).text("hearsay:error")
	raised := objectOf(sample.get("error")).text("message")
	c.Error = strings.Clone(cmp.Or(stored, raised, c.Error))
	limit := sample.get("limit")
	if limit.IsObject() {
		c.Error = cmp.Or(c.Error, "the sample reached Inspect's "+objectOf(limit).text("type")+" limit")
	}
	choices := output.get("choices").Array()
	if len(choices) > 0 {
		c.Error = cmp.Or(c.Error, cutShort(objectOf(choices[0]), false))
	}
	return c.resolveAttachments(sample.get("attachments"))
}

// resolveAttachments puts back the texts that Inspect has moved out of the messages.
func (c *Chat) resolveAttachments(attachments gjson.Result) error {
	for i, m := range c.Messages {
		hash, moved := strings.CutPrefix(m.Content, "attachment://")
		if !moved {
			continue
		}
		text := attachments.Get(gjson.Escape(hash))
		if !text.Exists() {
			return fmt.Errorf("message %d is an attachment that the sample lacks; give the whole log", i+1)
		}
		c.Messages[i].Content = text.Str
	}
	return nil
}
