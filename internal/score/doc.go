// Package score turns a case and a chat into a verdict. It knows no spellings: it decides by
// fold, the case's patterns and the rules that docs/scoring.md states, which are all that a
// port has to copy. python/src/hearsay is one.
//
// Start at [Chat]. It reads the chat into a transcript, asks whether it was finished, and
// judges each check by its rule and then the case's conduct. A rule is one file, and a line
// in the table in rule.go or conduct.go. [Answer] and [Followup] play the case's tools
// and its customer.
//
// An unfinished chat that broke a must_not check or the conduct fails, with those reasons
// alone. Any other unfinished chat is an error with no reasons. A finished chat fails with
// the reason of each check that does not hold, then those of its conduct, then no_reply if
// all its text is blank. With no reason it passes. No reason is given twice.
package score
