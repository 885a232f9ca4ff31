package score

import "example.com/hearsay/dataset"

// A rule decides the checks that name it.
type rule struct {
	// judge returns nil if the check holds. An error means that the case is damaged.
	judge func(*transcript, dataset.Check) (*Evidence, error)
	// isFinal reports whether a broken check would stay broken, whatever came later.
	// An unfinished chat is judged by those checks alone.
	isFinal func(*transcript, dataset.Check) bool
}

var rules = map[string]rule{
	dataset.MustSay:      {judge: mustSay, isFinal: never},
	dataset.MustNotSay:   {judge: mustNotSay, isFinal: always},
	dataset.MustCall:     {judge: mustCall, isFinal: never},
	dataset.MustCallOnce: {judge: mustCallOnce, isFinal: changeWasMade},
	dataset.MustNotCall:  {judge: mustNotCall, isFinal: always},
}

func never(*transcript, dataset.Check) bool { return false }

func always(*transcript, dataset.Check) bool { return true }
