package milp

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// WriteMPS writes the model as free MPS, with every bound spelt out on which readers' defaults differ.
// If a column's name holds a space or repeats, all columns are numbered instead; the same goes for rows.
func (m *Model) WriteMPS(w io.Writer) error {
	if err := m.Validate(); err != nil {
		return err
	}
	out := mpsWriter{Writer: bufio.NewWriterSize(w, 1<<16), model: m}
	out.columns = writableNames(len(m.Columns), "x", m.ColumnName)
	out.rows = writableNames(len(m.Rows), "c", m.RowName)
	out.objective = "obj"
	for i := 0; i < len(out.rows); i++ {
		if out.rows[i] == out.objective {
			out.objective, i = out.objective+"_", -1
		}
	}
	out.text(strings.TrimSpace("NAME          "+strings.Join(strings.Fields(m.Name), "_")) + "\n")
	if m.Maximize {
		out.text("OBJSENSE\n    MAX\n")
	}
	out.writeRows()
	out.writeColumns()
	out.writeSides()
	out.writeBounds()
	out.writeSetsAndIndicators()
	out.text("ENDATA\n")
	return out.Flush()
}

func writableNames(count int, prefix string, name func(int) string) []string {
	names := make([]string, count)
	seen := make(map[string]bool, count)
	for i := range names {
		names[i] = name(i)
		// A leading $ starts a comment for many readers.
		if seen[names[i]] || names[i][0] == '$' || names[i] == markerWord || strings.ContainsFunc(names[i], unicode.IsSpace) || !isPlain(names[i]) {
			for k := range names {
				names[k] = nameOr("", prefix, k)
			}
			break
		}
		seen[names[i]] = true
	}
	return names
}

// isPlain reports whether a name is read as it is written.
func isPlain(name string) bool {
	_, changed := plainText([]byte(name), keepAll)
	return changed == 0
}

// markerWord stands in place of a row on the lines that open and close a run of integer columns.
const markerWord = "'MARKER'"

// mpsWriter leaves write errors to the final Flush, which reports the first of them.
type mpsWriter struct {
	*bufio.Writer
	model         *Model
	columns, rows []string
	objective     string
}

func (w *mpsWriter) text(text string) { _, _ = w.WriteString(text) }

func (w *mpsWriter) endWith(value float64) {
	_, _ = w.Write(append(appendNumber(w.AvailableBuffer(), value), '\n'))
}

// fields starts a line. Short names land in the fixed format's positions, as readers that guess the format need.
func (w *mpsWriter) fields(code string, names ...string) {
	const blanks, nameWidth = "          ", 8
	w.text(" " + code + blanks[:3-len(code)])
	for _, name := range names {
		w.text(name)
		w.text(blanks[:2+max(nameWidth-len(name), 0)])
	}
}

func (w *mpsWriter) line(code, first, second string, value float64) {
	w.fields(code, first, second)
	w.endWith(value)
}

// appendNumber writes the shortest text that reads back as the same number.
func appendNumber(text []byte, value float64) []byte {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return strconv.AppendInt(text, int64(value), 10)
	}
	return strconv.AppendFloat(text, value, 'g', -1, 64)
}

// mpsForm returns a row's type and right-hand side. A row with two sides also needs a range.
func (r Row) mpsForm() (code string, side float64) {
	switch {
	case r.Lower == r.Upper:
		return "E", r.Lower
	case r.Lower > -Huge && math.Abs(r.Lower) <= math.Abs(r.Upper): // the larger side loses less to rounding
		return "G", r.Lower
	case r.Upper < Huge:
		return "L", r.Upper
	}
	return "N", 0
}

func (w *mpsWriter) writeRows() {
	w.text("ROWS\n N  " + w.objective + "\n")
	for i, row := range w.model.Rows {
		code, _ := row.mpsForm()
		w.text(" " + code + "  " + w.rows[i] + "\n")
	}
}

func (w *mpsWriter) writeColumns() {
	m := w.model
	start, rows, values := transpose(m.Start, m.Index, m.Value, len(m.Columns))
	w.text("COLUMNS\n")
	marked := false
	mark := func(integer bool) {
		if integer == marked {
			return
		}
		word := "'INTEND'"
		if marked = integer; marked {
			word = "'INTORG'"
		}
		w.text("    MARKER    " + markerWord + "                 " + word + "\n")
	}
	for j, column := range m.Columns {
		mark(column.writable().Kind == Integer)
		if column.Cost != 0 || start[j] == start[j+1] {
			w.line("", w.columns[j], w.objective, column.Cost)
		}
		for k := start[j]; k < start[j+1]; k++ {
			w.line("", w.columns[j], w.rows[rows[k]], values[k])
		}
	}
	mark(false)
}

// transpose turns compressed rows into compressed columns, or the reverse. The indices of the result rise.
func transpose(start, index []int32, value []float64, width int) (newStart, newIndex []int32, newValue []float64) {
	newStart = make([]int32, width+2)
	for _, j := range index {
		newStart[j+2]++
	}
	for j := range width {
		newStart[j+2] += newStart[j+1]
	}
	newIndex, newValue = make([]int32, len(index)), make([]float64, len(index))
	for i := range len(start) - 1 {
		for k := start[i]; k < start[i+1]; k++ {
			next := &newStart[index[k]+1]
			newIndex[*next], newValue[*next] = int32(i), value[k]
			*next++
		}
	}
	return newStart[:width+1], newIndex, newValue
}

func (w *mpsWriter) writeSides() {
	w.text("RHS\n")
	if w.model.Offset != 0 {
		w.line("", "RHS", w.objective, -w.model.Offset)
	}
	for i, row := range w.model.Rows {
		if _, side := row.mpsForm(); side != 0 {
			w.line("", "RHS", w.rows[i], side)
		}
	}
	header := "RANGES\n"
	for i, row := range w.model.Rows {
		if row.Lower > -Huge && row.Upper < Huge && row.Lower != row.Upper {
			w.text(header)
			header = ""
			w.line("", "RANGE", w.rows[i], row.Upper-row.Lower)
		}
	}
}

// writable restates a semi-continuous column whose upper bound is 0, which MPS cannot say plainly, as an ordinary one.
func (c Column) writable() Column {
	if c.Kind.Semi() && c.Upper == 0 {
		integral := c.Kind.Integral()
		c.Kind, c.Lower = Continuous, min(c.Lower, 0)
		if integral {
			c.Kind = Integer
		}
	}
	return c
}

func (w *mpsWriter) writeBounds() {
	w.text("BOUNDS\n")
	for j, column := range w.model.Columns {
		column = column.writable()
		bound := func(code string, value float64) { w.line(code, "BOUND", w.columns[j], value) }
		flag := func(code string) { w.text(" " + code + " BOUND     " + w.columns[j] + "\n") }
		switch {
		case column.Kind == Integer && column.Lower == 0 && column.Upper == 1:
			flag("BV")
			continue
		case column.Lower == column.Upper && !column.Kind.Semi():
			bound("FX", column.Lower)
			continue
		case column.Lower <= -Huge && column.Upper >= Huge && !column.Kind.Semi():
			flag("FR")
			continue
		case column.Lower <= -Huge:
			flag("MI")
		case column.Lower != 0 || column.Upper < 0 || column.Kind.Semi():
			bound("LO", column.Lower)
		}
		switch {
		case column.Kind == SemiContinuous:
			bound("SC", min(column.Upper, 1e30))
		case column.Kind == SemiInteger:
			bound("SI", min(column.Upper, 1e30))
		case column.Upper < Huge:
			bound("UP", column.Upper)
		case column.Kind == Integer:
			flag("PL")
		}
	}
}

func (w *mpsWriter) writeSetsAndIndicators() {
	if len(w.model.Sets) > 0 {
		w.text("SOS\n")
	}
	names := writableNames(len(w.model.Sets), "s", func(s int) string { return nameOr(w.model.Sets[s].Name, "s", s) })
	for s, set := range w.model.Sets {
		w.text(" S" + strconv.Itoa(set.Type) + " " + names[s] + "\n")
		for _, member := range set.Members {
			w.fields("", w.columns[member.Column])
			w.endWith(member.Value)
		}
	}
	if len(w.model.Indicators) > 0 {
		w.text("INDICATORS\n")
	}
	for _, indicator := range w.model.Indicators {
		w.line("IF", w.rows[indicator.Row], w.columns[indicator.Column], float64(indicator.When))
	}
}
