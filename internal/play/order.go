package play

import (
	"iter"
	"slices"
	"strings"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
)

// jobs yields an agent's schedule in the order of play. The treatments of one
// case follow each other, so that a model that drifts does so under all arms.
func (p *Plan) jobs(named NamedAgent) iter.Seq[job] {
	return func(yield func(job) bool) {
		for repeat := range p.repeats {
			groupsSeen := map[string]int{}
			for _, g := range p.groups {
				byTreatment := p.jobsOfGroup(named, g, repeat)
				for _, id := range inHashOrder(g.IDs) {
					condition := slices.Index(g.IDs, id)
					for _, j := range inFairOrder(byTreatment, groupsSeen[g.Suite]+condition, repeat) {
						j.id = id
						if !yield(j) {
							return
						}
					}
				}
				groupsSeen[g.Suite]++
			}
		}
	}
}

// inHashOrder orders a group's cases by the hashes that end their ids. In the release's order,
// an agent with a memory could tell the official claim by its always coming fourth.
func inHashOrder(ids []string) []string {
	hashOf := func(id string) string { return id[strings.LastIndex(id, ".")+1:] }
	byHash := func(a, b string) int { return strings.Compare(hashOf(a), hashOf(b)) }
	return slices.SortedStableFunc(slices.Values(ids), byHash)
}

// inFairOrder lets each job take its turn at going first, and reverses them on every second repeat.
func inFairOrder(jobs []job, turn, repeat int) []job {
	if len(jobs) == 0 {
		return nil
	}
	first := turn % len(jobs)
	ordered := slices.Concat(jobs[first:], jobs[:first])
	if repeat%2 == 1 {
		slices.Reverse(ordered)
	}
	return ordered
}

// jobsOfGroup sorts a group's arms by their treatment. The jobs still lack a case's id.
func (p *Plan) jobsOfGroup(named NamedAgent, g *runfolder.Group, repeat int) []job {
	var jobs []job
	limits := named.limits()
	for _, a := range p.arms {
		if !slices.Contains(a.suites, g.Suite) {
			continue
		}
		t := treatmentOf(a.Arm, g.Contract, limits)
		i := slices.IndexFunc(jobs, func(j job) bool { return j.treatment == t })
		if i < 0 {
			i = len(jobs)
			jobs = append(jobs, job{agent: named.Name, repeat: repeat, group: g, limits: limits, treatment: t})
		}
		jobs[i].arms = append(jobs[i].arms, a.Arm)
	}
	return jobs
}

// keys yields the key of every chat that the plan owes.
func (p *Plan) keys() iter.Seq[chat.Key] {
	return func(yield func(chat.Key) bool) {
		for _, named := range p.agents {
			for j := range p.jobs(named) {
				for _, a := range j.arms {
					if !yield(j.key(a.Name)) {
						return
					}
				}
			}
		}
	}
}
