package space

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// Table lists parts, one a row.
type Table struct {
	// Name qualifies a column whose name another table of the catalogue has too.
	Name    string
	Columns []Column

	id        int // the column that names the rows, or -1
	byID      map[string]int
	byContent map[string]int
}

// Column is one property of the parts. Exactly one of Numbers and Texts is set.
type Column struct {
	Name string
	// Numbers holds NaN for an empty cell.
	Numbers []float64
	Texts   []string
	// ID marks the column that names the rows, which says nothing about the part.
	ID bool
}

// NewTable builds a table from text cells. A column is numeric if every cell that is not empty is a
// number. A column called id, with no repeats, names the rows. A row that repeats another is dropped.
func NewTable(name string, header []string, rows [][]string) (*Table, error) {
	if len(header) == 0 || len(rows) == 0 {
		return nil, input.Errorf("catalogue table %q has no rows", name)
	}
	for i, row := range rows {
		if len(row) != len(header) {
			return nil, input.Errorf("catalogue table %q: row %d has %d cells for %d columns", name, i+1, len(row), len(header))
		}
	}
	t := &Table{Name: name, id: -1, byContent: make(map[string]int, len(rows))}
	for c, columnName := range header {
		t.Columns = append(t.Columns, Column{Name: columnName})
		if allNumbers(rows, c) {
			t.Columns[c].Numbers = make([]float64, 0, len(rows))
		}
	}
	for _, row := range rows {
		t.addRow(row)
	}
	t.indexIDs()
	return t, nil
}

// Choice is the table of a variable that lists texts. They stay text even if they look like numbers.
func Choice(name string, texts []string) *Table {
	t := &Table{Name: name, Columns: []Column{{Name: name}}, id: -1, byContent: map[string]int{}}
	for _, text := range texts {
		t.addRow([]string{text})
	}
	return t
}

func (t *Table) addRow(cells []string) {
	key := t.contentKey(cells)
	if _, repeated := t.byContent[key]; repeated {
		return
	}
	t.byContent[key] = len(t.byContent)
	for c, cell := range cells {
		t.Columns[c].add(cell)
	}
}

// Len counts the rows.
func (t *Table) Len() int { return len(t.byContent) }

func (t *Table) indexIDs() {
	for c := range t.Columns {
		column := &t.Columns[c]
		if !strings.EqualFold(column.Name, "id") {
			continue
		}
		byID := make(map[string]int, t.Len())
		for row := range t.Len() {
			byID[Format(column.Value(row))] = row
		}
		if len(byID) == t.Len() {
			t.id, t.byID, column.ID = c, byID, true
		}
		return
	}
}

func (t *Table) contentKey(cells []string) string {
	var key strings.Builder
	for c, cell := range cells {
		key.WriteString(t.Columns[c].canonical(cell))
		key.WriteByte(0)
	}
	return key.String()
}

// locate finds the row with these cells. With an id, only the cells that are given need agree.
func (t *Table) locate(cell Cells) (int, Match) {
	cells := make([]string, len(t.Columns))
	given := make([]bool, len(t.Columns))
	for c, column := range t.Columns {
		cells[c], given[c] = cell(column.Name, column.Numbers != nil)
	}
	if t.id < 0 || !given[t.id] {
		return t.locateByContent(cells, given)
	}
	row, found := t.byID[t.Columns[t.id].canonical(cells[t.id])]
	if !found {
		return 0, Absent
	}
	for c, column := range t.Columns {
		if given[c] && column.canonical(cells[c]) != Format(column.Value(row)) {
			return 0, Edited
		}
	}
	return row, Found
}

func (t *Table) locateByContent(cells []string, given []bool) (int, Match) {
	for c := range cells {
		if !given[c] {
			return 0, Incomplete
		}
	}
	if row, found := t.byContent[t.contentKey(cells)]; found {
		return row, Found
	}
	return 0, Absent
}

// Value is what an evaluator receives: a float64, a string, or nil for a missing number.
func (c *Column) Value(row int) any {
	switch {
	case c.Numbers == nil:
		return c.Texts[row]
	case math.IsNaN(c.Numbers[row]):
		return nil
	}
	return c.Numbers[row]
}

// withUnit matches a number and then its unit, such as 10 mm, 4.7k or 12%.
var withUnit = regexp.MustCompile(`^[-+]?[0-9][0-9.,\p{Zs}]*[\p{L}%°/²³]*$`)

// OddText returns a cell that keeps a column of mostly numbers from being numeric, such as n/a or 10 mm.
func (c *Column) OddText() (text string, found bool) {
	numbers := 0
	for _, cell := range c.Texts {
		_, isNumber := ParseNumber(cell)
		isCode := !isNumber && strings.Trim(cell, "0123456789") == ""
		if isNumber || !isCode && withUnit.MatchString(strings.TrimLeftFunc(cell, unicode.IsSymbol)) {
			numbers++
		}
		if !isNumber && text == "" {
			text = cell
		}
	}
	return text, !c.ID && 2*numbers > len(c.Texts)
}

func (c *Column) add(cell string) {
	if c.Numbers == nil {
		c.Texts = append(c.Texts, cell)
		return
	}
	number, ok := ParseNumber(cell)
	if !ok {
		number = math.NaN()
	}
	c.Numbers = append(c.Numbers, number)
}

// canonical spells a cell as [Format] would, so that 1.50 and 1.5 are one value.
func (c *Column) canonical(cell string) string {
	if c.Numbers == nil {
		return cell
	}
	if number, ok := ParseNumber(cell); ok {
		return Format(number)
	}
	return cell
}

// decimal leaves out codes such as 007 and long serial numbers, which a float64 would damage.
var decimal = regexp.MustCompile(`^[-+]?((0|[1-9][0-9]{0,14})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?$`)

// ParseNumber reads a cell as an evaluator should receive it: as a number only if no digit is lost.
func ParseNumber(cell string) (float64, bool) {
	if !decimal.MatchString(cell) {
		return 0, false
	}
	number, err := strconv.ParseFloat(cell, 64)
	return number, err == nil
}

func allNumbers(rows [][]string, column int) bool {
	found := false
	for _, row := range rows {
		if row[column] == "" {
			continue
		}
		if _, ok := ParseNumber(row[column]); !ok {
			return false
		}
		found = true
	}
	return found
}

// Format writes an input's value as a table cell. Numbers read back exactly.
func Format(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return table.FormatNumber(value)
	}
	return ""
}
