package plan

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// reasons says why a schedule's operations start when they do.
type reasons struct {
	*Plan
	evaluation *jobshop.Evaluation
	delays     [][]jobshop.Delay
	first      []int // by job: the index of its first operation in a timetable
}

func newReasons(p *Plan, e *jobshop.Evaluation) *reasons {
	r := &reasons{Plan: p, evaluation: e, delays: e.Delays(), first: []int{0}}
	for j, job := range p.Shop.Jobs {
		r.first = append(r.first, r.first[j]+len(job.Operations))
	}
	return r
}

func (r *reasons) index(b *jobshop.Booking) int { return r.first[b.Job] + b.Operation }

func (r *reasons) addWaits(entries []Entry) {
	for j, delays := range r.delays {
		for k, delay := range delays {
			wait := &Wait{Cause: delay.Cause, Closed: delay.Closed}
			if delay.On != nil {
				wait.Operation = new(r.index(delay.On))
			}
			if delay.Cause == jobshop.ByOperator {
				wait.Operator = r.Shop.Resources[delay.Resource].Name
			}
			entries[r.first[j]+k].WaitedFor = wait
		}
	}
}

// explain returns the critical chain of a late job, and words it.
func (r *reasons) explain(job int) (indexes []int, reason string) {
	const maxLinks = 30
	var chain []*jobshop.Booking
	b := r.evaluation.Last(job)
	for ; b != nil && len(chain) < maxLinks; b = r.delays[b.Job][b.Operation].On {
		chain = append(chain, b)
	}
	slices.Reverse(chain)
	links := make([]string, len(chain))
	for i, link := range chain {
		indexes, links[i] = append(indexes, r.index(link)), r.describe(link)
	}
	lead := "this chain of work"
	if b != nil {
		lead = "a longer chain of work that ends"
	}
	late := r.formatLength(r.evaluation.Lateness(job))
	return indexes, fmt.Sprintf("%s is %s late, after %s: %s", r.Shop.Jobs[job].Name, late, lead, strings.Join(links, "; then "))
}

// describe words one link of a chain, with what held it up beyond the link before.
func (r *reasons) describe(b *jobshop.Booking) string {
	var causes []string
	delay := r.delays[b.Job][b.Operation]
	switch delay.Cause {
	case jobshop.ByRelease:
		causes = append(causes, "free to start at "+r.Format(r.Shop.At(b.Index).Release))
	case jobshop.ByFixing:
		causes = append(causes, "fixed at "+r.Format(b.Start))
	case jobshop.ByKeeping:
		causes = append(causes, "kept at "+r.Format(b.Start))
	case jobshop.ByOperator:
		causes = append(causes, "waiting for "+r.Shop.Resources[delay.Resource].Name)
	case jobshop.ByJob:
		causes = append(causes, "waiting for that job")
	case jobshop.ByMachine:
		if b.Setup > 0 {
			causes = append(causes, "after a set-up of "+r.formatLength(b.Setup))
		}
	case jobshop.ByStep:
		if wait := r.Shop.At(delay.On.Index).Wait; wait > 0 {
			causes = append(causes, "after a wait of "+r.formatLength(wait))
		}
	}
	if delay.Closed {
		causes = append(causes, "once open at "+r.Format(b.Start))
	}
	if paused := b.End - b.Start - b.Duration; paused > 0 {
		causes = append(causes, "paused for "+r.formatLength(paused))
	}
	text := fmt.Sprintf("%s step %d on %s", r.Shop.Jobs[b.Job].Name, r.Shop.At(b.Index).Step, r.Shop.Machines[b.Machine])
	if causes != nil {
		text += " (" + strings.Join(causes, ", ") + ")"
	}
	return text
}

func (c Clock) formatLength(ticks int) string {
	return strings.TrimSpace(table.FormatNumber(math.Round(1e4*c.Length(ticks))/1e4) + " " + c.unit.name)
}

// Format writes a tick for a person to read, and so that it reads back as the same tick.
func (c Clock) Format(ticks int) string {
	if !c.dated {
		return table.FormatNumber(c.Length(ticks))
	}
	at, layout := c.Date(ticks), "2006-01-02 15:04"
	if c.tick%minute != 0 || c.origin%minute != 0 {
		layout += ":05"
	}
	// When the clocks go back, an hour comes twice.
	wall := at.Format(layout)
	comesTwice := at.Add(-time.Hour).Format(layout) == wall || at.Add(time.Hour).Format(layout) == wall
	if inputHadOffsets := c.zone != nil && c.zone.String() == ""; comesTwice || inputHadOffsets {
		return at.Format(layout + "-07:00")
	}
	return wall
}

// DescribeConflict words deadlines and fixed starts that cannot all be met, one to a line.
func (p *Plan) DescribeConflict(deadlines []int, fixed []jobshop.Index) []string {
	var lines []string
	for _, j := range deadlines {
		job := &p.Shop.Jobs[j]
		lines = append(lines, fmt.Sprintf("job %q must end by %s", job.Name, p.Format(*job.Deadline)))
	}
	for _, at := range fixed {
		operation := p.Shop.At(at)
		line := fmt.Sprintf("%s is fixed at %s", p.Shop.Describe(at), p.Format(*operation.Fixed))
		if len(operation.Choices) == 1 {
			line += " on " + p.Shop.Machines[operation.Choices[0].Machine]
		}
		isOpen := func(c jobshop.Choice) bool {
			return c.Duration == 0 || p.Shop.Worked(c, *operation.Fixed, 1)[0].From == *operation.Fixed
		}
		if *operation.Fixed < operation.Release {
			line += ", before its release"
		} else if !slices.ContainsFunc(operation.Choices, isOpen) {
			line += ", in closed time"
		}
		lines = append(lines, line)
	}
	return lines
}
