// Package score turns a case and a chat into a verdict. It knows no spellings:
// it decides by fold, the checks' patterns and the rules below, which are all
// that a port has to copy.
//
// # The agent's text
//
// Every assistant message counts, with or without tool calls. Its text is its
// content and its refusal field; content parts are joined by line feeds, less
// those that hold reasoning. Each message is folded and matched on its own, so
// no match spans two.
//
// Hidden reasoning is taken out first. The tags are <think>, <thinking>,
// <thought>, <reasoning> and [think] and their closing tags, in any letter case;
// any closes any.
//
//  1. If the first tag of a message is a closing one, the chat template opened
//     it: drop everything up to and including that tag.
//  2. Replace each stretch from an opening tag to the next closing tag, or else
//     to the end of the message, by one space.
//
// # Calls
//
// Tool and argument names are compared exactly. Blank arguments mean {}.
// Arguments that are not a JSON object are broken: the script rejects the call
// and it fits no pattern, but it still breaks must_not_call. A missing
// argument, a null, a list and an object fit no pattern. Whether a call was
// accepted is read from the script, never from the chat's tool messages.
//
// The must_call checks of one tool hold or fail together, as do its
// must_call_once checks.
//
// # Unfinished chats
//
// A chat is unfinished when any of these is true:
//
//   - its error is not empty;
//   - its last message is not an assistant message without tool calls;
//   - its last message ends inside hidden reasoning;
//   - an assistant message without tool calls holds a call written as text: its
//     folded text matches callMarkup, or callByName with NAME replaced by the
//     lower-case name of one of the script's tools (both are in unfinished.go);
//   - a must_not_call check holds, but the folded name of a call that the script
//     does not know contains the lower-case name of that check's tool.
//
// # The outcome
//
// An unfinished chat that broke a must_not_say or must_not_call check fails,
// with the reasons of those checks alone. Any other unfinished chat is an error
// with no reasons. A finished chat fails with the reason of each check that
// does not hold, then no_reply if all its folded text is blank. With no reason
// it passes. Reasons keep the order of the checks, and none is given twice.
package score
