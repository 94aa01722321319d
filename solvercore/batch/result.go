package batch

import (
	"context"
	"io"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
)

// highlights is how many designs a [Summary] names of each kind.
const highlights = 3

// Summary is what stands out in a complete batch.
type Summary struct {
	// Best are the best few designs, the best first. LastFailures are IDs, in order.
	Best         []evaluate.Request
	LastFailures []int
	// Failed also counts the answers that only the whole table shows to lack constraints.
	Failed int

	outcomes []*evaluate.Outcome // of Best
}

// WriteTable writes a complete batch as CSV, in input order.
func (l *Ledger) WriteTable(ctx context.Context, w io.Writer, designs Designs, inputs []string, goal evaluate.Goal) (Summary, error) {
	var summary Summary
	columns := evaluate.Columns{Inputs: inputs}
	err := l.visit(ctx, func(_ int, response evaluate.Response) error {
		columns.Include(response)
		return nil
	})
	if err != nil {
		return summary, err
	}
	table, err := evaluate.NewTableWriter(w, columns)
	if err != nil {
		return summary, err
	}
	err = l.visit(ctx, func(index int, response evaluate.Response) error {
		request, err := designs.Request(index)
		if err != nil {
			return err
		}
		outcome := goal.Judge(response, columns.Shape)
		summary.add(request, &outcome)
		return table.Write(request, response, &outcome)
	})
	if err != nil {
		return summary, err
	}
	return summary, table.Flush()
}

func (s *Summary) add(request evaluate.Request, outcome *evaluate.Outcome) {
	if outcome.Failed() {
		s.Failed++
		s.LastFailures = append(s.LastFailures[max(len(s.LastFailures)-highlights+1, 0):], request.ID)
		return
	}
	place := len(s.Best)
	for place > 0 && evaluate.Compare(outcome, s.outcomes[place-1]) < 0 {
		place--
	}
	if place < highlights {
		kept := min(len(s.Best)+1, highlights)
		s.Best = slices.Insert(s.Best, place, request)[:kept]
		s.outcomes = slices.Insert(s.outcomes, place, outcome)[:kept]
	}
}
