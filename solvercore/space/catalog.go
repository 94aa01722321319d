package space

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// The limits on a catalogue. Its tables are never multiplied out, so their product has none.
const (
	MaxTableRows = 2_000_000
	MaxColumns   = 500
)

// Catalog is every combination of one row from each of its tables. The product is never stored.
// The zero value has no tables, and so one empty row.
type Catalog struct{ Tables []*Table }

// NewCatalog combines tables. A column name that several share becomes table.column.
func NewCatalog(tables ...*Table) (Catalog, error) {
	columns, owners := 0, map[string]int{}
	for _, table := range tables {
		if table.Len() > MaxTableRows {
			return Catalog{}, input.Errorf("table %q passes the limit of %d rows", table.Name, MaxTableRows)
		}
		columns += len(table.Columns)
		if columns > MaxColumns {
			return Catalog{}, input.Errorf("with table %q the catalogue passes the limit of %d columns", table.Name, MaxColumns)
		}
		for _, column := range table.Columns {
			owners[column.Name]++
		}
	}
	var catalog Catalog
	for _, table := range tables {
		qualified := *table
		qualified.Columns = slices.Clone(table.Columns)
		for c, column := range table.Columns {
			if owners[column.Name] > 1 {
				qualified.Columns[c].Name = table.Name + "." + column.Name
			}
		}
		catalog.Tables = append(catalog.Tables, &qualified)
	}
	return catalog, nil
}

// Size counts the rows.
func (c Catalog) Size() float64 {
	rows := 1.0
	for _, table := range c.Tables {
		rows *= float64(table.Len())
	}
	return rows
}

// MaxLen is the most rows that can be reached by number.
const MaxLen = math.MaxInt32

// Len is [Catalog.Size], but at most [MaxLen].
func (c Catalog) Len() int { return int(min(c.Size(), MaxLen)) }

// RowAt is the row of a number below [Catalog.Len]. The last table varies fastest.
func (c Catalog) RowAt(number int) Row {
	parts := make([]int, len(c.Tables))
	for t, table := range slices.Backward(c.Tables) {
		parts[t] = number % table.Len()
		number /= table.Len()
	}
	return RowOf(parts...)
}

// Random draws a row uniformly.
func (c Catalog) Random(rng *rand.Rand) Row {
	if c.Len() < MaxLen {
		return c.RowAt(rng.IntN(c.Len()))
	}
	parts := make([]int, len(c.Tables))
	for t, table := range c.Tables {
		parts[t] = rng.IntN(table.Len())
	}
	return RowOf(parts...)
}

// Sample draws up to count distinct rows, in random order.
func (c Catalog) Sample(rng *rand.Rand, count int) []Row {
	rows := make([]Row, 0, min(count, c.Len()))
	if c.Len() < MaxLen {
		for _, number := range SampleIndexes(rng, c.Len(), count) {
			rows = append(rows, c.RowAt(number))
		}
		return rows
	}
	for seen := map[Row]bool{}; len(rows) < count; {
		if row := c.Random(rng); !seen[row] {
			seen[row] = true
			rows = append(rows, row)
		}
	}
	return rows
}

// Cells gives the text under a column's name, and whether there is such a column. Where a number is
// expected, it is given with a decimal point.
type Cells func(name string, numeric bool) (text string, present bool)

// CellsOfInputs reads what [Space.Inputs] gave.
func CellsOfInputs(inputs map[string]any) Cells {
	return func(name string, _ bool) (string, bool) {
		value, present := inputs[name]
		return Format(value), present
	}
}

// Match is the outcome of looking for a row or a design.
type Match int

// The outcomes.
const (
	Found Match = iota
	// Edited means that a row has the id, with other values.
	Edited
	// Absent means that no row matches, or that a variable cannot take its value.
	Absent
	// Incomplete means that a needed column is not given.
	Incomplete
)

// Locate finds the row that the cells describe, by id where a table has one.
func (c Catalog) Locate(cells Cells) (Row, Match) {
	parts := make([]int, len(c.Tables))
	for t, table := range c.Tables {
		var match Match
		if parts[t], match = table.locate(cells); match != Found {
			return Row{}, match
		}
	}
	return RowOf(parts...), Found
}

// Digest changes whenever a row or the order of the rows does.
func (c Catalog) Digest() string {
	hash := sha256.New()
	for _, table := range c.Tables {
		for _, column := range table.Columns {
			fmt.Fprintf(hash, "%q %v %q\n", column.Name, column.Numbers, column.Texts)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
