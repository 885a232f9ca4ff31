// Package play plays a release against agents, and scores chats played elsewhere.
//
// A run has three steps. [Roster.Open] opens the agents, [NewPlan] fixes which
// chats are owed, and [Plan.Play] plays those that the run folder lacks.
// [Import] makes a run folder of another harness's chats.
//
// To follow one chat, read these files in order:
//
//	job.go       one agent, one case, and the arms that can share its replies
//	opening.go   what the agent is sent first
//	converse.go  the loop of requests and follow-ups
//	step.go      one request, and the results of its tool calls
//	pace.go      the rate limit and the time-out; retry.go has what follows a fault
//	ledger.go    the verdict that stands for each chat
package play
