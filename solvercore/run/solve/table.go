package solve

import (
	"context"
	"slices"
	"sync"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
)

// The most failures that a status lists, and the most bytes for each one's name and message.
const (
	maxFailures     = 5
	maxFailureBytes = 300
)

// table gathers the outcomes of a folder's models, and keeps the counts in the status current.
type table struct {
	status   *kind.Status
	report   *v1alpha1.SolveReport
	members  []member
	outcomes ledger
	// lastGood has the rows of the last good run by name. They save reading the ledger's entries again.
	lastGood map[string]wire.ModelResult

	mutex sync.Mutex
	rows  map[string]wire.ModelResult
}

func newTable(status *kind.Status, report *v1alpha1.SolveReport, members []member, outcomes ledger, lastGood map[string]wire.ModelResult) *table {
	return &table{status: status, report: report, members: members, outcomes: outcomes, lastGood: lastGood, rows: map[string]wire.ModelResult{}}
}

// put keeps the first outcome of a model that two pods have solved.
func (t *table) put(key string, row wire.ModelResult) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if _, known := t.rows[key]; known {
		return
	}
	if row.State == wire.ModelSolved && row.Folder == t.lastGood[row.Name].Folder {
		row.State = wire.ModelUnchanged
	}
	t.rows[key] = row
	t.status.Update(func() { count(t.report.Models, row) })
}

func count(counts *v1alpha1.ModelCounts, row wire.ModelResult) {
	switch row.State {
	case wire.ModelSolved:
		counts.Solved++
	case wire.ModelUnchanged:
		counts.Unchanged++
	case wire.ModelSkipped:
		counts.Total--
	case wire.ModelFailed:
		counts.Failed++
		if len(counts.Failures) < maxFailures {
			counts.Failures = append(counts.Failures, v1alpha1.ModelFailure{
				Name: wire.Clip(row.Name, maxFailureBytes), ExitCode: int32(row.ExitCode), Message: wire.Clip(row.Message, maxFailureBytes),
			})
		}
	}
}

// missing returns the models that have no row yet.
func (t *table) missing() []member {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(t.members), func(m member) bool { return t.rows[m.key].State != "" })
}

// resume takes the outcomes of earlier runs and attempts. It strikes out those that are to be tried again: faults
// that may pass, results whose files are gone, and for a command every failure.
func (t *table) resume(ctx context.Context, isCommand bool) error {
	hasFiles, err := t.outcomes.hasFiles(ctx)
	if err != nil {
		return err
	}
	return t.eachNewEntry(ctx, func(m member, entry string, row *wire.ModelResult) error {
		if row == nil || row.ExitCode == wire.ExitRetry || !hasFiles(row) || (isCommand && row.State == wire.ModelFailed) {
			return t.outcomes.remove(ctx, entry)
		}
		if isCommand && row.State == wire.ModelSolved {
			row.State = wire.ModelUnchanged
		}
		t.put(m.key, *row)
		return nil
	})
}

// collect takes the outcomes that other pods have stored.
func (t *table) collect(ctx context.Context) error {
	return t.eachNewEntry(ctx, func(m member, _ string, row *wire.ModelResult) error {
		if row != nil {
			t.put(m.key, *row)
		}
		return nil
	})
}

// eachNewEntry reads the ledger's entries for the models that have no row yet. A damaged one gives nil.
func (t *table) eachNewEntry(ctx context.Context, take func(m member, entry string, row *wire.ModelResult) error) error {
	entries, err := t.outcomes.list(ctx)
	if err != nil {
		return err
	}
	missing := t.missing()
	return inParallel(len(missing), func(i int) error {
		m := missing[i]
		entry := entries[m.key]
		if entry == "" {
			return nil
		}
		if row := t.lastGood[m.name]; row.Entry == entry && isAnswer(row) {
			return take(m, entry, &row)
		}
		row, err := t.outcomes.read(ctx, entry)
		if err != nil {
			return err
		}
		return take(m, entry, row)
	})
}

// list returns a row for each file, in the order of their names.
func (t *table) list() (rows []wire.ModelResult) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, m := range t.members {
		row, found := t.rows[m.key]
		if !found {
			row = wire.ModelResult{Name: m.name, State: wire.ModelUnfinished, ExitCode: wire.ExitInterrupted}
		}
		rows = append(rows, row)
	}
	return rows
}
