package milp

import (
	"fmt"
	"maps"
	"slices"
)

// draft is a model being read, with what MPS and LP must both remember about it.
type draft struct {
	*lines
	model   *Model
	dialect dialect
	columns map[string]int32
	given   []givenBounds
	// needLower holds the columns whose meaning differs between readers unless the file gives a lower bound.
	needLower map[int32]doubt
	noted     map[string]bool // by format
}

// givenBounds says which of a column's bounds the file has stated.
type givenBounds struct{ lower, upper bool }

type doubt struct {
	line int
	why  string
}

func newDraft(l *lines) *draft {
	return &draft{lines: l, model: &Model{}, columns: map[string]int32{}, needLower: map[int32]doubt{}, noted: map[string]bool{}}
}

// note tells the user of a choice that was made on the current line. Only the first of each kind is kept.
func (d *draft) note(format string, args ...any) { d.noteAt(d.number, format, args...) }

func (d *draft) noteAt(line int, format string, args ...any) {
	if !d.noted[format] {
		d.noted[format] = true
		d.model.Notes = append(d.model.Notes, fmt.Sprintf("%s:%d: ", d.name, line)+fmt.Sprintf(format, args...))
	}
}

// plain is [plainText] with a note.
func (d *draft) plain(line []byte, keep func(rune) bool) []byte {
	text, first := plainText(line, keep)
	if first != 0 {
		d.note("typographic spaces and signs, such as %U, were read as the plain ones", first)
	}
	return text
}

func (d *draft) addColumn(name []byte) int32 {
	if count := len(d.model.Columns); count == cap(d.model.Columns) { // append would grow by only a quarter
		d.model.Columns = slices.Grow(d.model.Columns, count)
	}
	j := int32(d.model.AddContinuous(string(name), 0, Inf, 0))
	d.columns[d.model.Columns[j].Name] = j
	d.given = append(d.given, givenBounds{})
	return j
}

func (d *draft) namesColumn(name []byte) bool {
	_, known := d.columns[string(name)]
	return known
}

func (d *draft) tooLarge() bool {
	return max(len(d.model.Columns), len(d.model.Rows), len(d.model.Index)) > maxEntries
}

func (d *draft) declare(column int32, says Statement) {
	d.model.Declarations = append(d.model.Declarations, Declaration{Column: column, Says: says})
}

func (d *draft) setLower(column int32, value float64) {
	d.model.Columns[column].Lower, d.given[column].lower = value, true
}

func (d *draft) setUpper(column int32, value float64) {
	d.model.Columns[column].Upper, d.given[column].upper = value, true
	if value < 0 {
		d.needLower[column] = doubt{d.number, "has a negative upper bound and no lower bound: some readers then keep 0, " +
			"which is infeasible, and others take minus infinity"}
	}
}

func (d *draft) makeInteger(column int32) {
	if kind := &d.model.Columns[column].Kind; kind.Semi() {
		*kind = SemiInteger
	} else {
		*kind = Integer
	}
}

func (d *draft) makeSemi(column int32) {
	if kind := &d.model.Columns[column].Kind; kind.Integral() {
		*kind = SemiInteger
	} else {
		*kind = SemiContinuous
	}
}

// finish refuses what was left ambiguous. The whole file must have been read, as gzip keeps its checksum at the end.
func (d *draft) finish() (*Model, error) {
	if err := d.err(); err != nil {
		return nil, err
	}
	for _, j := range slices.Sorted(maps.Keys(d.needLower)) {
		if doubt := d.needLower[j]; !d.given[j].lower {
			name := quoted(d.model.Columns[j].Name)
			return nil, d.faultAt(doubt.line, fmt.Errorf("the file is ambiguous: column %s %s; state its lower bound", name, doubt.why))
		}
	}
	return d.model, nil
}
