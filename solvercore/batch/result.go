package batch

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/pareto"
)

const (
	// highlights is how many of the best designs, and of the last failures, a [Summary] names.
	highlights = 3
	// sampleSize is enough to fit a model to.
	sampleSize = 320
	// MaxFront bounds the memory and the time that a front may take.
	MaxFront = 5000
)

// Evaluated is a row of a batch's table.
type Evaluated struct {
	Request  evaluate.Request
	Response evaluate.Response
	Outcome  evaluate.Outcome
}

func compareEvaluated(a, b *Evaluated) int { return evaluate.Compare(&a.Outcome, &b.Outcome) }

// Summary is what stands out in a complete batch.
type Summary struct {
	// Best are the best few designs, the best first. Sample is a fair sample of those that gave numbers.
	Best, Sample []*Evaluated
	// Front is the Pareto front, if there are several objectives. It is given up once it has passed [MaxFront].
	Front         []*Evaluated
	FrontTooLarge bool
	// LastFailures are IDs, in order.
	LastFailures []int
	// Failed also counts the answers that only the whole table shows to lack constraints.
	Succeeded, Infeasible, Failed int

	columns evaluate.Columns
	random  *rand.Rand
}

// WriteTable writes a complete batch as CSV, in input order.
func (l *Ledger) WriteTable(ctx context.Context, w io.Writer, designs Designs, inputs []string, goal evaluate.Goal) (*Summary, error) {
	summary := &Summary{columns: evaluate.Columns{Inputs: inputs}, random: rand.New(rand.NewPCG(1, 1))}
	err := l.visit(ctx, func(_ int, response evaluate.Response) error {
		summary.columns.Include(response)
		return nil
	})
	if err != nil {
		return nil, err
	}
	table, err := evaluate.NewTableWriter(w, summary.columns)
	if err != nil {
		return nil, err
	}
	err = l.visit(ctx, func(index int, response evaluate.Response) error {
		request, err := designs.Request(index)
		if err != nil {
			return err
		}
		row := &Evaluated{request, response, goal.Judge(response, summary.columns.Shape)}
		summary.add(row)
		return table.Write(request, response, &row.Outcome)
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(summary.Front, compareEvaluated)
	return summary, table.Flush()
}

// WriteFront writes the front with the table's columns.
func (s *Summary) WriteFront(w io.Writer) error {
	table, err := evaluate.NewTableWriter(w, s.columns)
	if err != nil {
		return err
	}
	for _, row := range s.Front {
		if err := table.Write(row.Request, row.Response, &row.Outcome); err != nil {
			return err
		}
	}
	return table.Flush()
}

func (s *Summary) add(row *Evaluated) {
	if row.Outcome.Failed() {
		s.Failed++
		s.LastFailures = append(s.LastFailures[max(len(s.LastFailures)-highlights+1, 0):], row.Request.ID)
		return
	}
	s.Succeeded++
	if !row.Outcome.Feasible() {
		s.Infeasible++
	} else if len(row.Outcome.Costs) > 1 && !s.FrontTooLarge {
		s.Front, _ = pareto.Insert(s.Front, row, func(member *Evaluated) []float64 { return member.Outcome.Costs })
	}
	if len(s.Front) > MaxFront {
		s.Front, s.FrontTooLarge = nil, true
	}

	s.Best = append(s.Best, row)
	slices.SortStableFunc(s.Best, compareEvaluated)
	s.Best = s.Best[:min(len(s.Best), highlights)]

	// Reservoir sampling (Vitter, 1985).
	if len(s.Sample) < sampleSize {
		s.Sample = append(s.Sample, row)
	} else if place := s.random.IntN(s.Succeeded); place < sampleSize {
		s.Sample[place] = row
	}
}
