// Package feature turns a catalogue's rows into vectors that a model can learn from.
package feature

import (
	"hash/fnv"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	// Text with up to maxLevels values is one-hot. With more, each value gets a hashed code of codeWidth signs.
	maxLevels = 24
	codeWidth = 16
	// A column with a different text in every row is a name, which can teach something only about that
	// row. That is worth its cost up to maxNamedRows.
	maxNamedRows = 24
	// wideRatio is the spread beyond which a positive quantity is taken to be logarithmic.
	wideRatio = 30
)

// Scale maps a quantity's range onto [-0.5, 0.5], linearly and, if it is positive, by its logarithm.
type Scale struct{ Low, High float64 }

// Linear is the linear position of a value.
func (s Scale) Linear(value float64) float64 {
	if s.Low == s.High {
		return 0
	}
	return (value/2-s.Low/2)/(s.High/2-s.Low/2) - 0.5 // halves cannot overflow
}

// Logarithmic is the position of the value's logarithm, or failing that its linear position.
func (s Scale) Logarithmic(value float64) float64 {
	if !s.Bends() || value <= 0 {
		return s.Linear(value)
	}
	return (math.Log(value)-math.Log(s.Low))/s.LogSpan() - 0.5
}

// Bends reports whether the two positions differ.
func (s Scale) Bends() bool { return s.Low > 0 && s.High > s.Low*(1+1e-6) }

// LogSpan is the logarithm of the ratio of the ends.
func (s Scale) LogSpan() float64 { return math.Log(s.High) - math.Log(s.Low) }

// Wide reports whether the quantity spans orders of magnitude.
func (s Scale) Wide() bool { return s.Bends() && s.High > wideRatio*s.Low }

// Column says how one column is encoded. It is stored with a trained model, to encode other catalogues alike.
type Column struct {
	Name string
	Scale
	// Levels are a one-hot column's values.
	Levels []string `json:",omitempty"`
	// Hashed marks text with too many values for that.
	Hashed bool `json:",omitempty"`
}

// Width is the number of features that the column gives.
func (c Column) Width() int {
	if c.Hashed {
		return codeWidth
	}
	return max(len(c.Levels), 1)
}

// Describe chooses the encoding of each column that says something about the rows.
func Describe(catalog space.Catalog) []Column {
	var columns []Column
	for _, table := range catalog.Tables {
		var kept, names []Column
		var cells []*space.Column
		for c := range table.Columns {
			source := &table.Columns[c]
			switch column, values := describe(source, table.Len()); {
			case values < 2:
			case source.ID || source.Texts != nil && values == table.Len() && values > maxNamedRows:
				names = append(names, column)
			default:
				kept, cells = append(kept, column), append(cells, source)
			}
		}
		if len(names) > 0 && !tellsRowsApart(cells, table.Len()) {
			kept = append(kept, names[0])
		}
		columns = append(columns, kept...)
	}
	return columns
}

func describe(source *space.Column, rows int) (_ Column, values int) {
	column, distinct := Column{Name: source.Name}, make([]string, rows)
	for row := range distinct {
		distinct[row] = space.Format(source.Value(row))
	}
	slices.Sort(distinct)
	switch distinct = slices.Compact(distinct); {
	case source.Numbers != nil && !source.ID:
		present := slices.DeleteFunc(slices.Clone(source.Numbers), math.IsNaN)
		column.Scale = Scale{slices.Min(present), slices.Max(present)}
	case len(distinct) > maxLevels:
		column.Hashed = true
	default:
		column.Levels = distinct
	}
	return column, len(distinct)
}

func tellsRowsApart(columns []*space.Column, rows int) bool {
	seen := make(map[string]bool, rows)
	for row := range rows {
		key := ""
		for _, column := range columns {
			key += space.Format(column.Value(row)) + "\x00"
		}
		seen[key] = true
	}
	return len(seen) == rows
}

// Rows holds a catalogue's features. It stores each table's, and never the product's.
type Rows struct {
	Columns []Column
	Width   int

	blocks []block
}

// block is one column's features, for each row of its table.
type block struct {
	table, width        int
	linear, logarithmic []float64
}

// Encode fails if the catalogue lacks one of the columns.
func Encode(columns []Column, catalog space.Catalog) (*Rows, error) {
	rows := &Rows{Columns: columns}
	for _, column := range columns {
		table, source := find(catalog, column.Name)
		isText := column.Hashed || column.Levels != nil
		if source == nil || !isText && source.Numbers == nil {
			return nil, input.Errorf("the catalogue has no column %q of the kind that the model was trained on", column.Name)
		}
		b := block{table: table, width: column.Width()}
		for row := range catalog.Tables[table].Len() {
			switch {
			case isText:
				b.linear = column.appendCode(b.linear, space.Format(source.Value(row)))
				b.logarithmic = b.linear
			case math.IsNaN(source.Numbers[row]): // a missing number sits mid-range
				b.linear, b.logarithmic = append(b.linear, 0), append(b.logarithmic, 0)
			default:
				b.linear = append(b.linear, column.Linear(source.Numbers[row]))
				b.logarithmic = append(b.logarithmic, column.Logarithmic(source.Numbers[row]))
			}
		}
		rows.blocks, rows.Width = append(rows.blocks, b), rows.Width+b.width
	}
	return rows, nil
}

// Of encodes a catalogue by its own columns.
func Of(catalog space.Catalog) *Rows {
	rows, _ := Encode(Describe(catalog), catalog) // it has every column that describes it
	return rows
}

func find(catalog space.Catalog, name string) (int, *space.Column) {
	for t, table := range catalog.Tables {
		for c := range table.Columns {
			if table.Columns[c].Name == name {
				return t, &table.Columns[c]
			}
		}
	}
	return 0, nil
}

// appendCode puts two different texts about 0.7 apart, which is what typical numbers are at their furthest.
func (c Column) appendCode(features []float64, text string) []float64 {
	for _, level := range c.Levels {
		features = append(features, 0)
		if level == text {
			features[len(features)-1] = 0.5
		}
	}
	if !c.Hashed {
		return features
	}
	hash := fnv.New64a()
	hash.Write([]byte(text))
	bits := hash.Sum64() * 0x9e3779b97f4a7c15 >> (64 - codeWidth) // FNV alone mixes the last byte poorly
	for bit := range codeWidth {
		features = append(features, 0.25*float64(bits>>bit&1)-0.125)
	}
	return features
}

// Fill writes a row's features on both scales, into the first Width elements of each slice.
func (r *Rows) Fill(row space.Row, linear, logarithmic []float64) {
	at, table, part := 0, -1, 0
	for _, b := range r.blocks {
		if b.table != table {
			table, part = b.table, row.Part(b.table)
		}
		for j := part * b.width; j < (part+1)*b.width; j++ {
			linear[at], logarithmic[at] = b.linear[j], b.logarithmic[j]
			at++
		}
	}
}
