package batch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// Listed is the designs in a CSV file, read as they are needed.
//
// Every column is an input, but for those that a result table adds, so a result can be evaluated again.
// A column called seed gives the evaluations' seeds. As in a catalogue, a column is numeric if every cell
// that is not empty is a number.
type Listed struct {
	name       string
	file       io.ReadSeeker
	seed       int64
	count      int
	inputs     []listedInput
	seedColumn int

	rows *table.Reader
	next int // the index of the row that rows gives next
}

var _ Designs = (*Listed)(nil)

type listedInput struct {
	name              string
	column            int
	hasNumber, isText bool
	// ambiguous is about a number with two readings, which matters only if the column is numeric.
	ambiguous error
}

func (in listedInput) numeric() bool { return in.hasNumber && !in.isText }

// ReadListed checks the whole file, so that bad input is found before any design is evaluated. The name is for errors.
func ReadListed(name string, file io.ReadSeeker, seed int64) (*Listed, error) {
	l := &Listed{name: name, file: file, seed: seed}
	if err := l.rewind(); err != nil {
		return nil, err
	}
	l.seedColumn = l.rows.Column("seed")
	for column, heading := range l.rows.Columns {
		if inputName, isInput := evaluate.InputName(heading); isInput {
			l.inputs = append(l.inputs, listedInput{name: inputName, column: column})
		}
	}
	if err := l.survey(); err != nil {
		return nil, err
	}
	if l.count == 0 || len(l.inputs) == 0 {
		return nil, input.Errorf("%s: the table has no designs", name)
	}
	for _, in := range l.inputs {
		if !in.isText && in.ambiguous != nil {
			return nil, in.ambiguous
		}
	}
	return l, l.rewind()
}

// survey counts the rows and finds out which columns are numeric.
func (l *Listed) survey() error {
	for {
		row, err := l.rows.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		l.count++
		if l.count > MaxDesigns {
			return input.Errorf("%s: more than the limit of %d designs", l.name, MaxDesigns)
		}
		if _, err := l.seedOf(row, 0); err != nil {
			return err
		}
		for i := range l.inputs {
			in := &l.inputs[i]
			if in.isText || row.Cells[in.column] == "" {
				continue
			}
			if _, err := l.rows.Number(row, in.column); err != nil && !errors.Is(err, table.ErrNotNumber) {
				in.ambiguous = cmp.Or(in.ambiguous, err)
				continue
			}
			_, in.hasNumber = l.number(row, in.column)
			in.isText = !in.hasNumber
		}
	}
}

func (l *Listed) rewind() (err error) {
	if _, err = l.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	l.rows, err = table.NewReader(l.name, l.file)
	l.next = 0
	return err
}

func (l *Listed) number(row table.Row, column int) (float64, bool) {
	return space.ParseNumber(space.CellText(&l.rows.Header, row, column, true))
}

func (l *Listed) seedOf(row table.Row, fallback int64) (int64, error) {
	if l.seedColumn < 0 || row.Cells[l.seedColumn] == "" {
		return fallback, nil
	}
	seed, err := strconv.ParseUint(row.Cells[l.seedColumn], 10, 53)
	if err != nil {
		return 0, l.rows.Errorf(row, l.seedColumn, "%q is not a whole number from 0 to 2^53", row.Cells[l.seedColumn])
	}
	return int64(seed), nil
}

// Inputs names the inputs, in the file's order.
func (l *Listed) Inputs() []string {
	var names []string
	for _, in := range l.inputs {
		names = append(names, in.name)
	}
	return names
}

// Respell gives an input the spelling of the name that differs from it only in letter case, if there is one.
func (l *Listed) Respell(names []string) {
	for i, in := range l.inputs {
		if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, in.name) }); at >= 0 {
			l.inputs[i].name = names[at]
		}
	}
}

// Len implements [Designs].
func (l *Listed) Len() int { return l.count }

// Request implements [Designs].
func (l *Listed) Request(index int) (request evaluate.Request, err error) {
	if index < l.next {
		err = l.rewind()
	}
	var row table.Row
	for ; err == nil && l.next <= index; l.next++ {
		row, err = l.rows.Next()
	}
	if err != nil {
		return request, fmt.Errorf("%s changed while it was in use: %w", l.name, err)
	}
	request = newRequest(index, l.seed, make(map[string]any, len(l.inputs)))
	for _, in := range l.inputs {
		if !in.numeric() {
			request.Inputs[in.name] = row.Cells[in.column]
		} else if number, ok := l.number(row, in.column); ok {
			request.Inputs[in.name] = number
		} else {
			request.Inputs[in.name] = nil
		}
	}
	request.Seed, err = l.seedOf(row, request.Seed)
	return request, err
}
