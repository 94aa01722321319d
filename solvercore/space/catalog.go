package space

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// The limits on a catalogue.
const (
	MaxRows    = 2_000_000
	MaxColumns = 500
)

// Catalog is every combination of one row from each of its tables. The product is never stored.
// The zero value has no tables, and so one empty row.
type Catalog struct{ Tables []*Table }

// NewCatalog combines tables. A column name that several share becomes table.column.
func NewCatalog(tables ...*Table) (Catalog, error) {
	rows, columns, owners := 1, 0, map[string]int{}
	for _, table := range tables {
		if rows *= table.Len(); rows > MaxRows {
			return Catalog{}, input.Errorf("with table %q the catalogue passes the limit of %d rows", table.Name, MaxRows)
		}
		if columns += len(table.Columns); columns > MaxColumns {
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

// Len counts the rows.
func (c Catalog) Len() int {
	rows := 1
	for _, table := range c.Tables {
		rows *= table.Len()
	}
	return rows
}

// Part is the row of one table within a row of the catalogue. The last table varies fastest.
func (c Catalog) Part(row, table int) int {
	for _, later := range c.Tables[table+1:] {
		row /= later.Len()
	}
	return row % c.Tables[table].Len()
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
func (c Catalog) Locate(cells Cells) (int, Match) {
	row := 0
	for _, table := range c.Tables {
		part, match := table.locate(cells)
		if match != Found {
			return 0, match
		}
		row = row*table.Len() + part
	}
	return row, Found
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

// WithPart is the row of the catalogue that differs from the given one only in one table's row.
func (c Catalog) WithPart(row, table, part int) int {
	stride := Catalog{Tables: c.Tables[table+1:]}.Len()
	return row + (part-c.Part(row, table))*stride
}
