package optimize

import (
	"errors"
	"io"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// maxStartRows bounds the rows of all the tables that a search starts from.
const maxStartRows = 1_000_000

// Evaluated is a design and its outcome.
type Evaluated struct {
	space.Design
	evaluate.Response
}

// Start is what a search knows before it begins.
type Start struct {
	// Evaluated designs cost none of the budget.
	Evaluated []Evaluated
	// Queued designs are evaluated first.
	Queued []space.Design
}

// Read adds a table of evaluations. It returns the lines that lie outside the space, and fails if all do.
func (s *Start) Read(within *space.Space, name string, r io.Reader) (outside []int, err error) {
	reader, err := evaluate.NewTableReader(name, r)
	if err != nil {
		return nil, err
	}
	for rows := 0; ; rows++ {
		stored, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF) && rows > 0 && rows == len(outside):
			return nil, input.Errorf("%s: none of its %d rows matches the catalogue and the variables' bounds", name, rows)
		case errors.Is(err, io.EOF):
			return outside, nil
		case err != nil:
			return nil, err
		case len(s.Evaluated)+len(s.Queued) == maxStartRows:
			return nil, input.Errorf("%s: more than the limit of %d earlier evaluations", name, maxStartRows)
		}
		switch design, match := within.Locate(stored.Cells); {
		case match == space.Incomplete:
			return nil, reader.MissingColumn(within)
		case match != space.Found:
			outside = append(outside, stored.Line)
		case stored.Response == nil:
			s.Queued = append(s.Queued, design)
		default:
			s.Evaluated = append(s.Evaluated, Evaluated{design, *stored.Response})
		}
	}
}
