package milp

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// This file reads the linear part of AMPL's .nl format (Gay, "Writing .nl Files", 2005).

var (
	nlStart      = regexp.MustCompile(`^[gb]\d[ \t][-+.\deE \t]*(#[^\n]*)?\r?\n[ \t]*\d+[ \t]+\d+[ \t]+\d`)
	errNonlinear = errors.New("the model has a nonlinear expression, and only linear models are supported")
)

// nlHeader holds the counts of the first ten lines that a linear model needs.
type nlHeader struct {
	binary                    bool
	bytes                     int64
	columns, rows, objectives int
	binaries, integers        int // the last columns, in this order
	entries                   int // of rows and objectives together
}

func isNL(l *lines) bool {
	const enough = 1024
	start, _ := l.raw.Peek(enough) // a fault shows again when the file is read
	return nlStart.Match(start)
}

func readNLHeader(l *lines) (h nlHeader, err error) {
	const headerLines, maxFields = 10, 8
	var counts [headerLines][maxFields]int
	for k := range counts {
		line, err := l.raw.ReadSlice('\n')
		l.number++
		if err != nil {
			return h, l.fault(errNLTruncated)
		}
		h.bytes += int64(len(line))
		if k == 0 {
			h.binary = line[0] == 'b'
			continue
		}
		line, _, _ = bytes.Cut(line, []byte("#"))
		fields := bytes.Fields(line)
		for f, field := range fields[:min(len(fields), maxFields)] {
			count, err := strconv.Atoi(string(field))
			if err != nil || count < 0 {
				return h, l.faultAt(l.number, fmt.Errorf("expected a count, but found %s", quoted(field)))
			} else if count > maxEntries {
				return h, l.faultAt(l.number, errTooLarge)
			}
			counts[k][f] = count
		}
	}
	h.columns, h.rows, h.objectives = counts[1][0], counts[1][1], counts[1][2]
	h.binaries, h.integers, h.entries = counts[6][0], counts[6][1], counts[7][0]+counts[7][1]
	const bigEndian = 2
	switch {
	case counts[4] != [maxFields]int{}: // line 3 will not do: JuMP has counted linear objectives there
		return h, l.faultAt(5, errNonlinear)
	case h.binary && counts[5][2] == bigEndian:
		return h, l.faultAt(6, errors.New("the file is from a big-endian machine; write it as text"))
	case h.binaries+h.integers > h.columns:
		return h, l.faultAt(7, fmt.Errorf("there are %d integer columns among %d", h.binaries+h.integers, h.columns))
	}
	return h, nil
}

// nlReader gathers the segments, which may come in any order. Its memory follows what the file holds, not what its header claims.
type nlReader struct {
	nlTokens
	nlHeader
	model *Model
	sides []Row
	// constants and rowNames are by row.
	constants map[int]float64
	rowNames  map[int]string
	terms     []Term
	spans     []nlSpan
	// suffixes holds the columns' values of sosno and ref.
	suffixes    map[string]map[int]float64
	entriesRead int
}

// nlSpan says which terms belong to a row, or to the objective.
type nlSpan struct{ row, from, to int }

func readNL(l *lines) (*Model, error) {
	header, err := readNLHeader(l)
	if err != nil {
		return nil, err
	}
	r := nlReader{
		nlTokens: &nlText{lines: l}, nlHeader: header, model: &Model{},
		constants: map[int]float64{}, rowNames: map[int]string{}, suffixes: map[string]map[int]float64{"sosno": {}, "ref": {}},
	}
	if header.binary {
		r.nlTokens = &nlBinary{lines: l, bytes: l.raw, offset: header.bytes}
	}
	for r.record() {
		r.readSegment()
	}
	if len(r.model.Columns) != r.columns || len(r.sides) != r.rows || r.entriesRead < r.entries {
		r.fail(errNLTruncated)
	}
	if err := r.fault(); err != nil {
		return nil, err
	}
	if err := l.err(); err != nil {
		return nil, err
	}
	if err := r.assemble(); err != nil {
		return nil, input.Errorf("%s: %w", l.name, err)
	}
	if r.objectives > 1 {
		r.model.Notes = []string{fmt.Sprintf("%s: the first of its %d objectives is used", l.name, r.objectives)}
	}
	return r.model, nil
}

// index reads the number of one of count things.
func (r *nlReader) index(count int, what string) int {
	index := r.integer()
	if index < 0 || index >= count {
		r.fail(fmt.Errorf("there is no %s %d", what, index))
	}
	return index
}

// each calls read on the next count records.
func (r *nlReader) each(count int, read func()) {
	for range count {
		if !r.record() {
			r.fail(errNLTruncated)
			return
		}
		read()
	}
}

func (r *nlReader) readSegment() {
	switch letter := r.letter(); letter {
	case 'C':
		row := r.index(r.rows, "row")
		if name := r.comment(); name != "" {
			r.rowNames[row] = name
		}
		if constant := r.readConstant(); constant != 0 {
			r.constants[row] = constant
		}
	case 'O':
		objective, maximize := r.index(r.objectives, "objective"), r.integer() != 0
		if constant := r.readConstant(); objective == 0 {
			r.model.Maximize, r.model.Offset = maximize, constant
		}
	case 'r':
		r.each(r.rows, func() { r.sides = append(r.sides, r.readRange()) })
	case 'b':
		r.each(r.columns, func() {
			bounds := r.readRange()
			r.model.AddContinuous(r.comment(), bounds.Lower, bounds.Upper, 0)
		})
	case 'J':
		r.readTerms(r.index(r.rows, "row"))
	case 'G':
		if r.index(r.objectives, "objective") == 0 {
			r.readTerms(objectiveRow)
		} else {
			r.readTerms(droppedRow)
		}
	case 'k': // running counts of the terms by column
		r.each(r.integer(), func() { r.integer() })
	case 'x', 'd': // starting values
		r.each(r.integer(), func() { _, _ = r.integer(), r.real() })
	case 'S':
		r.readSuffix()
	case 'V', 'F', 'L':
		r.fail(errors.New("defined variables, functions and logical constraints are not supported"))
	default:
		r.fail(fmt.Errorf("%q does not begin a segment", letter))
	}
}

// readConstant reads the nonlinear part of a row or an objective, which must be a number.
func (r *nlReader) readConstant() (constant float64) {
	r.each(1, func() {
		switch r.letter() {
		case 'n':
			constant = r.real()
		case 'l':
			constant = float64(r.integer())
		case 's':
			constant = float64(r.short())
		default:
			r.fail(errNonlinear)
		}
	})
	return constant
}

func (r *nlReader) readRange() Row {
	row := Row{Lower: -Inf, Upper: Inf}
	switch kind := r.letter(); kind {
	case '0':
		row.Lower, row.Upper = r.real(), r.real()
	case '1':
		row.Upper = r.real()
	case '2':
		row.Lower = r.real()
	case '3':
	case '4':
		row.Lower = r.real()
		row.Upper = row.Lower
	case '5':
		r.fail(errors.New("complementarity constraints are not supported"))
	default:
		r.fail(fmt.Errorf("%q is not a kind of bound", kind))
	}
	return row
}

func (r *nlReader) readTerms(row int) {
	from := len(r.terms)
	r.each(r.integer(), func() {
		r.terms = append(r.terms, Term{Column: r.index(r.columns, "column"), Value: r.real()})
	})
	r.spans = append(r.spans, nlSpan{row, from, len(r.terms)})
	r.entriesRead += len(r.terms) - from
}

func (r *nlReader) readSuffix() {
	const subjectBits, realBit = 3, 4 // of the kind; the subject 0 is the columns
	kind, count, name := r.integer(), r.integer(), r.name()
	values := r.suffixes[name]
	r.each(count, func() {
		index, value := r.integer(), 0.0
		if kind&realBit != 0 {
			value = r.real()
		} else {
			value = float64(r.integer())
		}
		if values != nil && kind&subjectBits == 0 {
			values[index] = value
		}
	})
}

func (r *nlReader) assemble() error {
	m := r.model
	firstInteger := r.columns - r.integers
	for j := firstInteger - r.binaries; j < r.columns; j++ {
		column := &m.Columns[j]
		column.Kind = Integer
		if j < firstInteger {
			column.Lower, column.Upper = max(column.Lower, 0), min(column.Upper, 1)
		}
	}
	termsOf := make([][]Term, r.rows)
	for _, span := range r.spans {
		terms := r.terms[span.from:span.to]
		switch {
		case span.row == objectiveRow:
			for _, term := range terms {
				m.Columns[term.Column].Cost += term.Value
			}
		case span.row == droppedRow:
		case termsOf[span.row] != nil:
			return fmt.Errorf("row %d has two J segments", span.row)
		default:
			termsOf[span.row] = terms
		}
	}
	for i, sides := range r.sides {
		m.AddRow(r.rowNames[i], sides.Lower-r.constants[i], sides.Upper-r.constants[i], termsOf[i]...)
	}
	r.addSets()
	return nil
}

// addSets groups the columns by sosno, which is positive for a set of type 1 and negative for type 2. Ref holds the weights.
func (r *nlReader) addSets() {
	numbers, place := r.suffixes["sosno"], map[float64]int{}
	for _, j := range slices.Sorted(maps.Keys(numbers)) {
		number := numbers[j]
		if number == 0 {
			continue
		}
		if _, known := place[number]; !known {
			set := SOS{Type: 1}
			if number < 0 {
				set.Type = 2
			}
			place[number] = len(r.model.Sets)
			r.model.Sets = append(r.model.Sets, set)
		}
		set := &r.model.Sets[place[number]]
		set.Members = append(set.Members, Term{Column: j, Value: r.suffixes["ref"][j]})
	}
}
