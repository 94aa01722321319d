package solve

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/milp/solution"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// A resource's last good solution is the warm start of its next model. It is only a head start, so one that is
// missing, or that is for another kind of model, is passed over. A command takes none, so that it is repeatable.

// lastGoodSolution returns nil for the very inputs that it answers, since a new runID asks for the same work again.
func lastGoodSolution(ctx context.Context, env kind.Env, home *store.Dir) []byte {
	if env.Fresh {
		return nil
	}
	digest := env.Inputs.Digest()
	if latest, _ := results.ReadLatest(ctx, home); latest != nil {
		name := startAmong(latest.Files)
		if name == "" || latest.InputDigest == digest {
			return nil
		}
		text, _ := home.Sub(latest.Folder).Read(ctx, name)
		return text
	}
	var record struct{ InputDigest string }
	_ = json.Unmarshal(env.Carried.LastGood[report.RecordFile], &record)
	for name, text := range env.Carried.LastGood {
		if isStart(name) && record.InputDigest != digest {
			return text
		}
	}
	return nil
}

// lastGoodTable is the table of a folder's last good run, by the models' names.
type lastGoodTable struct {
	home *store.Dir
	rows map[string]wire.ModelResult
	// newest is the solution of the last model by name, which stands for time.
	newest func() []byte
}

func readLastGoodTable(ctx context.Context, home *store.Dir) (*lastGoodTable, error) {
	table := &lastGoodTable{home: home}
	latest, err := results.ReadLatest(ctx, home)
	if latest != nil {
		table.rows, err = readTable(ctx, home.Sub(latest.Folder))
	}
	table.newest = sync.OnceValue(func() []byte {
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(table.rows))) {
			if text := table.solutionOf(ctx, name); text != nil {
				return text
			}
		}
		return nil
	})
	return table, err
}

func (t *lastGoodTable) solutionOf(ctx context.Context, name string) []byte {
	row := t.rows[name]
	if row.Objective == nil {
		return nil
	}
	text, _ := t.home.Sub(row.Folder).Read(ctx, startAmong(row.Files))
	return text
}

// startFor prefers the solution of the file's own earlier version. As for a single model, it returns nil for a file
// that the table already answers.
func (t *lastGoodTable) startFor(ctx context.Context, name, digest string) []byte {
	if t.rows[name].SHA256 == digest {
		return nil
	}
	if text := t.solutionOf(ctx, name); text != nil {
		return text
	}
	return t.newest()
}

// takesLastGood reports whether the last good solution can be read as a start for this model.
func (m *modelJob) takesLastGood() bool {
	switch {
	case m.lastGood == nil || m.warmStart != nil:
		return false
	case m.problem.Model != nil:
		values, _, err := solution.ReadStart(m.problem.Model, bytes.NewReader(m.lastGood), SolutionFile)
		return err == nil && values != nil
	case m.spec.Now != nil: // a start would then also say which work is under way, and so change the answer
		return false
	}
	_, err := decodeSchedule(m.problem.Plan, m.lastGood)
	return err == nil
}
