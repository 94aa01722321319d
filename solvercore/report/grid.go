package report

import (
	"maps"
	"regexp"
	"slices"
	"sync"
)

// maxColumns is how many a table can have and still fit a sheet of paper.
const maxColumns = 9

const shortCell = 20 // bytes

// grid is a table of text.
type grid struct {
	Header []string
	Rows   []gridRow
	// bars says that the numbers are percentages, to be drawn as well.
	bars bool
}

type gridRow struct {
	cells []string
	tone  tone
	link  string // of the first cell
}

// add returns the new row, which is valid until the next.
func (g *grid) add(cells ...string) *gridRow {
	g.Rows = append(g.Rows, gridRow{cells: cells})
	return &g.Rows[len(g.Rows)-1]
}

func pairs(name, value string, values map[string]string) *grid {
	g := &grid{Header: []string{name, value}}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		g.add(key, values[key])
	}
	return g
}

// gridPart is some of a grid's columns, as page.html shows them.
type gridPart struct {
	Header []cell
	Rows   []cellRow
}

type cellRow struct {
	Tone  tone
	Cells []cell
}

type cell struct {
	Text, Link string
	// Numeric cells are set to the right, and short ones are not wrapped.
	Numeric, Short, Bar bool
}

// Parts leaves out empty columns, and cuts a wide grid into tables that each repeat its first column.
func (g *grid) Parts() (parts []gridPart) {
	var filled []int
	for column := 1; column < len(g.Header); column++ {
		if slices.ContainsFunc(g.Rows, func(row gridRow) bool { return row.cells[column] != "" }) {
			filled = append(filled, column)
		}
	}
	if len(filled) == 0 {
		return []gridPart{g.part([]int{0})}
	}
	for columns := range slices.Chunk(filled, maxColumns-1) {
		parts = append(parts, g.part(append([]int{0}, columns...)))
	}
	return parts
}

func (g *grid) part(columns []int) gridPart {
	part := gridPart{Rows: make([]cellRow, len(g.Rows))}
	for _, column := range columns {
		numeric := column > 0 && g.isNumeric(column)
		short := !slices.ContainsFunc(g.Rows, func(row gridRow) bool { return len(row.cells[column]) > shortCell })
		part.Header = append(part.Header, cell{Text: g.Header[column], Numeric: numeric})
		for i, row := range g.Rows {
			part.Rows[i].Cells = append(part.Rows[i].Cells, cell{Text: row.cells[column], Numeric: numeric, Short: short, Bar: numeric && g.bars})
		}
	}
	for i, row := range g.Rows {
		part.Rows[i].Tone, part.Rows[i].Cells[0].Link = row.tone, row.link
	}
	return part
}

// quantity matches a number with a short unit, or a word that stands in for one.
var quantity = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(-?\d[\d.,e+-]{0,24} ?\S{0,3}( \d+ min)?|yes|no|none|–|)$`)
})

func (g *grid) isNumeric(column int) bool {
	return !slices.ContainsFunc(g.Rows, func(row gridRow) bool { return !quantity().MatchString(row.cells[column]) })
}
