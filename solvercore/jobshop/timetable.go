package jobshop

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/table"
)

const timetableVersion = 1

// Timetable is a checked schedule in the user's own names, ready for JSON or CSV.
type Timetable struct {
	Version    int     `json:"version"`
	Makespan   int     `json:"makespan"`
	Operations []Entry `json:"operations"`
}

// Entry is one operation of a timetable.
type Entry struct {
	Job       string `json:"job"`
	Step      int    `json:"step"`
	Operation string `json:"operation,omitempty"`
	Machine   string `json:"machine"`
	Start     int    `json:"start"`
	End       int    `json:"end"`
}

// Timetable checks a schedule and lists it job by job.
func (s *Shop) Timetable(schedule Schedule) (*Timetable, error) {
	makespan, err := s.Check(schedule)
	if err != nil {
		return nil, err
	}
	t := &Timetable{Version: timetableVersion, Makespan: makespan}
	for j, job := range s.Jobs {
		for k, operation := range job.Operations {
			at := schedule[j][k]
			choice, _ := operation.Chosen(at)
			t.Operations = append(t.Operations, Entry{job.Name, operation.Step, operation.Name, s.Machines[at.Machine], at.Start, at.Start + choice.Duration})
		}
	}
	return t, nil
}

// WriteCSV writes a row for each operation.
func (t *Timetable) WriteCSV(w io.Writer) error {
	out := table.NewWriter(w)
	if err := out.Write("job", "step", "operation", "machine", "start", "end"); err != nil {
		return err
	}
	for _, e := range t.Operations {
		if err := out.Write(e.Job, strconv.Itoa(e.Step), e.Operation, e.Machine, strconv.Itoa(e.Start), strconv.Itoa(e.End)); err != nil {
			return err
		}
	}
	return out.Flush()
}

// ReadSchedule reads a timetable, as JSON or as a table, to serve as a warm start. The JSON may also be a
// result that holds the timetable under "schedule". See [Shop.FromTimetable] for what is made of it.
func (s *Shop) ReadSchedule(name string, r io.Reader) (Schedule, error) {
	text, err := readAll(name, input.Text(r))
	if err != nil {
		return nil, err
	}
	parse := parseTimetableRows
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		parse = parseTimetableJSON
	}
	t, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	schedule, err := s.FromTimetable(t)
	if err != nil {
		return nil, input.Errorf("%s: %w", name, err)
	}
	return schedule, nil
}

func parseTimetableJSON(name, text string) (*Timetable, error) {
	var document struct {
		Timetable
		Schedule *Timetable `json:"schedule"`
	}
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return nil, input.Errorf("%s: not a schedule: %w", name, err)
	}
	if document.Schedule != nil {
		return document.Schedule, nil
	}
	return &document.Timetable, nil
}

func parseTimetableRows(name, text string) (*Timetable, error) {
	rows, err := table.Read(name, strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	s, err := newSheet(rows, jobRole, stepRole, startRole)
	if err != nil {
		return nil, err
	}
	t := &Timetable{}
	for _, row := range s.Rows {
		entry := Entry{Job: s.text(row, jobRole), Machine: s.text(row, machineRole)}
		if entry.Step, err = s.whole(row, stepRole); err != nil {
			return nil, err
		}
		if entry.Start, err = s.whole(row, startRole); err != nil {
			return nil, err
		}
		t.Operations = append(t.Operations, entry)
	}
	return t, nil
}

// FromTimetable returns a valid schedule with a timetable's machines and order of work, by way of [Shop.Compact].
// The timetable must list every operation once. It may leave out the machine of one that has no choice.
func (s *Shop) FromTimetable(t *Timetable) (Schedule, error) {
	if err := input.CheckVersion("the schedule", t.Version, timetableVersion); err != nil {
		return nil, err
	}
	type key struct {
		job  string
		step int
	}
	entries := make(map[key]Entry, len(t.Operations))
	for _, entry := range t.Operations {
		if _, twice := entries[key{entry.Job, entry.Step}]; twice {
			return nil, fmt.Errorf("job %q, step %d is listed twice", entry.Job, entry.Step)
		}
		entries[key{entry.Job, entry.Step}] = entry
	}
	rough := s.NewSchedule()
	for j, job := range s.Jobs {
		for k, operation := range job.Operations {
			entry, ok := entries[key{job.Name, operation.Step}]
			if !ok {
				return nil, fmt.Errorf("%s is missing from the schedule", s.Describe(Index{j, k}))
			}
			delete(entries, key{job.Name, operation.Step})
			c := slices.IndexFunc(operation.Choices, func(c Choice) bool {
				return s.Machines[c.Machine] == entry.Machine || entry.Machine == "" && len(operation.Choices) == 1
			})
			if c < 0 {
				return nil, fmt.Errorf("%s cannot run on machine %q", s.Describe(Index{j, k}), entry.Machine)
			}
			rough[j][k] = operation.Place(c, entry.Start)
		}
	}
	for _, entry := range t.Operations {
		if _, left := entries[key{entry.Job, entry.Step}]; left {
			return nil, fmt.Errorf("job %q, step %d is not in the shop", entry.Job, entry.Step)
		}
	}
	schedule, _, err := s.Compact(rough)
	return schedule, err
}

// ByMachine lists each machine's operations in the order of their starts.
func (t *Timetable) ByMachine() [][]Entry {
	byName := map[string][]Entry{}
	for _, entry := range t.Operations {
		byName[entry.Machine] = append(byName[entry.Machine], entry)
	}
	var lists [][]Entry
	for _, name := range slices.SortedFunc(maps.Keys(byName), compareNames) {
		slices.SortStableFunc(byName[name], func(a, b Entry) int { return cmp.Compare(a.Start, b.Start) })
		lists = append(lists, byName[name])
	}
	return lists
}

// compareNames puts M2 before M10.
func compareNames(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
