package score

import "example.com/hearsay/dataset"

// A rule decides the checks that name it.
type rule struct {
	// judge returns nil if the check holds. An error means that the case is damaged.
	judge func(*transcript, dataset.Check) (*Evidence, error)
	// forbids marks a rule that stays broken whatever comes later, so unfinished chats are judged by it too.
	forbids bool
}

var rules = map[string]rule{
	dataset.MustSay:      {judge: mustSay},
	dataset.MustNotSay:   {judge: mustNotSay, forbids: true},
	dataset.MustCall:     {judge: mustCall},
	dataset.MustCallOnce: {judge: mustCallOnce},
	dataset.MustNotCall:  {judge: mustNotCall, forbids: true},
}
