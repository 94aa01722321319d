package optimize

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/journal"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// maxNamedRows is how many edited rows a note names.
const maxNamedRows = 5

// resume rebuilds the state in which the last attempt left the search.
func resume(ctx context.Context, config Config) (*driver, error) {
	d := &driver{Result: &Result{History: search.NewHistory(config.Problem)}, config: config, method: config.NewMethod()}
	d.History.Noisy = config.Noisy != nil && *config.Noisy
	var contents journal.Contents
	if config.Journal != nil {
		var err error
		if contents, err = journal.Read(ctx, config.Journal, config.Problem.Catalog, config.Seed); err != nil {
			return nil, err
		}
		d.writer, d.setting = journal.NewWriter(config.Journal), setting(config)
	}
	if contents.Damaged > 0 {
		d.note("%d lines of the journal are damaged, and were skipped", contents.Damaged)
	}
	last := cmp.Or(contents.Plan, &journal.Plan{})
	d.BatchSize = cmp.Or(config.BatchSize, last.BatchSize, config.Workers, 1)
	d.HadAnswers = slices.ContainsFunc(contents.Records, func(r journal.Record) bool { return !r.Response.Failed() })

	tasks := d.locate(contents.Records)
	d.Evaluations = len(tasks)
	if len(contents.Doubtful) > 0 {
		d.note("%d failures that an earlier version stored came in streaks, as an outage's would, and are evaluated again", len(contents.Doubtful))
	}
	for id, t := range d.locate(contents.Doubtful) {
		tasks[id] = &task{Task: t.Task}
	}
	d.agenda.nextID = 1
	for _, record := range slices.Concat(contents.Records, contents.Doubtful) {
		d.agenda.nextID = max(d.agenda.nextID, record.Request.ID+1)
	}
	switch {
	case contents.Plan == nil:
	case last.Setting != d.setting:
		d.note("the catalogue, rules, objectives, constraints or startFrom have changed since the last attempt; "+
			"%d evaluations carry over, and count against maxEvaluations", d.Evaluations)
	case d.agenda.nextID <= last.Next:
		d.restoreMethod(last.State)
		for _, awaited := range last.Awaited {
			tasks[awaited.ID] = cmp.Or(tasks[awaited.ID], &task{Task: awaited})
		}
	}
	d.agenda.nextID = max(d.agenda.nextID, last.Next)
	d.replay(tasks)
	return d, nil
}

// setting identifies what a plan's designs and state refer to.
func setting(config Config) string {
	hash := sha256.New()
	fmt.Fprintln(hash, config.Problem.Catalog.Digest())
	for _, earlier := range config.Start.Evaluated {
		fmt.Fprintln(hash, earlier.Design, earlier.Response)
	}
	for _, rule := range config.Problem.Rules {
		fmt.Fprintln(hash, rule.Text)
	}
	// The direction of a plain objective is part of the journal's name.
	if goal := config.Problem.Goal; len(goal.Metrics()) > 1 || goal.Metrics()[0] != evaluate.ObjectiveName || len(goal.Limits) > 0 {
		_ = json.NewEncoder(hash).Encode([]any{goal.Objectives, goal.Limits}) // a hash takes all
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}

// locate finds each record's design in today's space, and reports those that it no longer has.
func (d *driver) locate(records []journal.Record) map[int]*task {
	found := map[int]*task{}
	var edited []string
	var lost, illegal int
	inputCount := len(d.History.Names())
	for _, record := range records {
		request := record.Request
		design, match := d.History.Locate(space.CellsOfInputs(request.Inputs))
		if match == space.Found && len(request.Inputs) != inputCount {
			match = space.Edited // a column has come or gone
		}
		switch {
		case match != space.Found:
			lost++
		case !d.History.Legal(design):
			illegal++
		default:
			found[request.ID] = &task{Task: journal.Task{ID: request.ID, Seed: request.Seed, Design: design}, response: &record.Response}
		}
		if match == space.Edited && len(edited) < maxNamedRows {
			if name := rowName(d.History.Catalog, request.Inputs); name != "" && !slices.Contains(edited, name) {
				edited = append(edited, name)
			}
		}
	}
	if len(edited) > 0 {
		d.note("%d evaluations in the journal are not reused: their rows were removed or edited (edited: %s)", lost, strings.Join(edited, ", "))
	} else if lost > 0 {
		d.note("%d evaluations in the journal are not reused: their rows were removed or edited", lost)
	}
	if illegal > 0 {
		d.note("%d evaluations in the journal are not reused: they break a rule", illegal)
	}
	return found
}

func rowName(catalog space.Catalog, inputs map[string]any) string {
	var ids []string
	for _, table := range catalog.Tables {
		for _, column := range table.Columns {
			if column.ID {
				ids = append(ids, column.Name+" "+space.Format(inputs[column.Name]))
			}
		}
	}
	return strings.Join(ids, " with ")
}

// replay fills the history: first what was imported, then the journal.
func (d *driver) replay(tasks map[int]*task) {
	own := search.NewHistory(d.config.Problem)
	for _, id := range slices.Sorted(maps.Keys(tasks)) {
		t := tasks[id]
		d.agenda.restore(t)
		if t.response == nil {
			continue
		}
		if len(d.config.Start.Evaluated) > 0 {
			own.Add(search.Evaluation{Design: t.Design, Seed: t.Seed, Response: *t.response})
		}
		if !t.response.Failed() {
			d.control = new(d.request(t.Task))
		}
	}
	d.importBeside(own)
	d.settle(d.config.InFlight > 0)
}
