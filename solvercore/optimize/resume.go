package optimize

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/journal"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// namedRows is how many edited rows a note names.
const namedRows = 5

// resume rebuilds the state in which the last attempt left the search.
func resume(ctx context.Context, config Config) (*driver, error) {
	d := &driver{
		Result: &Result{History: search.NewHistory(config.Problem), seed: config.Seed},
		config: config, stored: map[int]evaluate.Response{}, plan: journal.Plan{First: 1},
	}
	var contents journal.Contents
	if config.Journal != nil {
		var err error
		if contents, err = journal.Read(ctx, config.Journal); err != nil {
			return nil, err
		}
		d.writer, d.plan.Setting = journal.NewWriter(config.Journal), setting(config)
	}
	if contents.Damaged > 0 {
		d.note("%d lines of the journal are damaged, and were skipped", contents.Damaged)
	}
	last := cmp.Or(contents.Plan, &journal.Plan{})
	d.BatchSize = cmp.Or(config.BatchSize, last.BatchSize, config.Workers, 1)
	d.method = config.Method(d.BatchSize)

	d.HadAnswers = slices.ContainsFunc(contents.Records, func(r journal.Record) bool { return !r.Response.Failed() })
	own := d.locate(contents.Records)
	d.plan.First = max(1, last.First+len(last.Designs))
	latest := 0
	if len(contents.Records) > 0 {
		latest = contents.Records[len(contents.Records)-1].Request.ID
	}
	switch {
	case contents.Plan != nil && last.Setting != d.plan.Setting:
		d.note("the catalogue or startFrom has changed since the last attempt; %d evaluations carry over, and count against maxEvaluations", len(own))
		fallthrough
	case contents.Plan == nil || latest >= d.plan.First:
		d.plan.First = max(d.plan.First, latest+1)
	default:
		if err := json.Unmarshal(last.State, d.method.State()); err != nil {
			return nil, fmt.Errorf("the journal's last plan is damaged: %w", err)
		}
		d.plan, d.planStored = *last, true
	}
	d.replay(own)
	return d, nil
}

// setting identifies what a plan's row numbers and state refer to.
func setting(config Config) string {
	hash := sha256.New()
	fmt.Fprintln(hash, config.Problem.Catalog.Digest())
	for _, earlier := range config.Start.Evaluated {
		fmt.Fprintln(hash, earlier.Design, earlier.Objective, earlier.Constraints, earlier.Equalities, earlier.Failed())
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}

// locate finds each record's design in today's catalogue, and reports those that it no longer has.
func (d *driver) locate(records []journal.Record) []Evaluated {
	var found []Evaluated
	var edited []string
	var lost int
	seen, inputCount := map[string]bool{}, len(d.History.Names())
	for _, record := range records {
		inputs := record.Request.Inputs
		design, match := d.History.Locate(space.CellsOfInputs(inputs))
		if match == space.Found && len(inputs) != inputCount {
			match = space.Edited // a column has come or gone
		}
		key := design.Key()
		if match != space.Found {
			key = fmt.Sprint(inputs)
		}
		if seen[key] {
			continue
		}
		seen[key] = true
		if match == space.Found {
			found = append(found, Evaluated{design, record.Response})
			continue
		}
		lost++
		if name := d.rowName(inputs); match == space.Edited && name != "" && len(edited) < namedRows && !slices.Contains(edited, name) {
			edited = append(edited, name)
		}
	}
	if len(edited) > 0 {
		d.note("%d evaluations in the journal are not reused: their rows were removed or edited (edited: %s)", lost, strings.Join(edited, ", "))
	} else if lost > 0 {
		d.note("%d evaluations in the journal are not reused: their rows were removed or edited", lost)
	}
	return found
}

func (d *driver) rowName(inputs map[string]any) string {
	var ids []string
	for _, table := range d.History.Catalog.Tables {
		for _, column := range table.Columns {
			if column.ID {
				ids = append(ids, column.Name+" "+space.Format(inputs[column.Name]))
			}
		}
	}
	return strings.Join(ids, " with ")
}

// replay fills the history: first what was imported, then the journal.
func (d *driver) replay(own []Evaluated) {
	isOwn := make(map[string]bool, len(own))
	for _, e := range own {
		isOwn[e.Key()] = true
	}
	for _, earlier := range d.config.Start.Evaluated {
		if !isOwn[earlier.Key()] && d.History.Find(earlier.Design) == nil {
			earlier.ID = 0
			d.add(earlier.Design, earlier.Response)
			d.Imported++
		}
	}
	inPlan := make(map[string]int, len(d.plan.Designs))
	for i, design := range d.plan.Designs {
		inPlan[design.Key()] = d.plan.First + i
	}
	for _, e := range own {
		if id, found := inPlan[e.Key()]; found {
			d.stored[id] = e.Response
		} else {
			d.add(e.Design, e.Response)
		}
		d.succeeded = d.succeeded || !e.Failed()
	}
	d.Evaluations = len(own)
	d.settle(false)
}
