package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
)

// maxBars is the number of operations past which a Gantt chart shows only when each machine is busy.
const maxBars = 20_000

// gantt describes a schedule for assets/gantt.js to draw. Times are in the timetable's unit.
type gantt struct {
	Span float64  `json:"span"`
	Now  *float64 `json:"now,omitempty"`
	Unit string   `json:"unit,omitempty"`
	// Origin, in milliseconds since 1970, and the next two are set in a plan with dates.
	Origin           int64  `json:"origin"`
	UnitMilliseconds int64  `json:"unitMilliseconds,omitempty"`
	TimeZone         string `json:"timeZone,omitempty"`

	Jobs       []lane `json:"jobs,omitempty"`
	Machines   []lane `json:"machines"`
	Operations []bar  `json:"operations"`
	// Keys explain the marks. Each value is a class in gantt.css.
	Keys []figure `json:"-"`
}

// lane is an order or a machine.
type lane struct {
	Name     string       `json:"name"`
	Label    string       `json:"label"` // on a bar
	Due      *float64     `json:"due,omitempty"`
	Deadline *float64     `json:"deadline,omitempty"`
	Late     bool         `json:"late,omitempty"`
	Standing string       `json:"standing,omitempty"`
	Closed   [][2]float64 `json:"closed,omitempty"`
}

type bar struct {
	Job        int          `json:"job"`
	Machine    int          `json:"machine"`
	Step       int          `json:"step"`
	Name       string       `json:"name,omitempty"`
	Operator   string       `json:"operator,omitempty"`
	Start      float64      `json:"start"`
	End        float64      `json:"end"`
	Setup      float64      `json:"setup,omitempty"`
	Changeover float64      `json:"changeover,omitempty"`
	Pauses     [][2]float64 `json:"pauses,omitempty"`
}

func (s *schedule) ganttSection() section {
	g := &gantt{Span: 1.01 * cmp.Or(s.Makespan, 1), Now: s.Now, Unit: s.Unit}
	if !s.clock.origin.IsZero() {
		g.Origin, g.UnitMilliseconds, g.TimeZone = s.clock.origin.UnixMilli(), s.clock.size.Milliseconds(), s.clock.zone()
	}
	closed := s.closedTimes()
	for _, m := range s.machines {
		g.Machines = append(g.Machines, lane{Name: m.name, Label: m.name, Closed: closed[m.name]})
	}
	text := "Pick a bar or a name to list its work."
	if len(s.Operations) > maxBars {
		g.addBusyTimes(s.ByMachine())
		text = fmt.Sprintf("With over %s operations, the chart shows only when each machine is busy. schedule.csv has them all.", count(maxBars))
	} else if prefix := g.addOrders(s); prefix != "" {
		text += fmt.Sprintf(" Bars leave out “%s”.", prefix)
	}
	if s.Unit == "" {
		text += " Times are in the unit of the durations."
	}
	g.addKeys()
	return section{Title: "Schedule", Text: text, Gantt: g}
}

// addOrders returns the start that the orders' names share, and that their labels lack.
func (g *gantt) addOrders(s *schedule) (prefix string) {
	prefix = sharedPrefix(s.orders)
	jobs, machines := map[string]int{}, map[string]int{}
	for j, o := range s.orders {
		jobs[o.Job] = j
		g.Jobs = append(g.Jobs, lane{
			Name: o.Job, Label: strings.TrimPrefix(o.Job, prefix), Due: o.Due, Deadline: o.Deadline, Late: o.Lateness > 0, Standing: s.standing(o),
		})
	}
	for m, machine := range s.machines {
		machines[machine.name] = m
	}
	for _, e := range s.Operations {
		g.Operations = append(g.Operations, bar{
			Job: jobs[e.Job], Machine: machines[e.Machine], Step: e.Step, Name: e.Operation, Operator: e.Operator,
			Start: e.Start, End: e.End, Setup: e.Setup, Changeover: e.Changeover, Pauses: e.Pauses,
		})
	}
	return prefix
}

func (s *schedule) standing(o order) string {
	switch {
	case o.Due == nil:
		return ""
	case o.Lateness > 0:
		return fmt.Sprintf("Due %s. %s", s.clock.due(*o.Due), sentence(o.Reason))
	}
	return fmt.Sprintf("Due %s, and on time.", s.clock.due(*o.Due))
}

// sharedPrefix finds a start such as "WO-", which tells no orders apart. It ends before a number or a word, never within one.
func sharedPrefix(orders []order) string {
	first := []rune(orders[0].Job)
	for end := len(first) - 1; end > 0 && len(orders) > 1; end-- {
		before, after := first[end-1], first[end]
		within := unicode.IsDigit(before) || unicode.IsLetter(before) && !unicode.IsDigit(after)
		prefix := string(first[:end])
		if !within && !slices.ContainsFunc(orders, func(o order) bool { return o.Job == prefix || !strings.HasPrefix(o.Job, prefix) }) {
			return prefix
		}
	}
	return ""
}

// addBusyTimes joins each machine's operations across gaps so short that the bars stay few.
func (g *gantt) addBusyTimes(byMachine [][]plan.Entry) {
	shortest := g.Span / min(500, maxBars/float64(len(byMachine)))
	for m, entries := range byMachine {
		for i, entry := range entries {
			if last := len(g.Operations) - 1; i > 0 && entry.Start-g.Operations[last].End < shortest {
				g.Operations[last].End = entry.End
			} else {
				g.Operations = append(g.Operations, bar{Machine: m, Start: entry.Start, End: entry.End})
			}
		}
	}
}

func (g *gantt) addKeys() {
	key := func(class, label string, used bool) {
		if used {
			g.Keys = append(g.Keys, figure{label, class})
		}
	}
	key("late", "late order", slices.ContainsFunc(g.Jobs, func(l lane) bool { return l.Late }))
	key("setup", "set-up", slices.ContainsFunc(g.Operations, func(b bar) bool { return b.Setup+b.Changeover > 0 }))
	key("closed", "closed", slices.ContainsFunc(g.Machines, func(l lane) bool { return l.Closed != nil }))
	key("due", "due date, by order", slices.ContainsFunc(g.Jobs, func(l lane) bool { return l.Due != nil }))
	key("deadline", "deadline, by order", slices.ContainsFunc(g.Jobs, func(l lane) bool { return l.Deadline != nil }))
	key("now", "now", g.Now != nil)
}
