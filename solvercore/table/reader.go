// Package table reads and writes tables as people and spreadsheets save them.
//
// The reader takes commas, semicolons, tabs or bars between cells, decimal commas, a byte-order mark,
// title lines above the header and blank rows. What it cannot be sure of, it refuses by name.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// Limits on a table.
const (
	MaxColumns  = 10_000
	MaxRowBytes = 1 << 20
	// MaxRows applies to [Read], which holds the table in memory.
	MaxRows = 5_000_000
)

// Row is one record, with a cell for each column. Cells have no surrounding space.
type Row struct {
	Line  int
	Cells []string
}

// Header describes a table: what is known before its rows are read.
type Header struct {
	// Name is the file's name, for errors.
	Name string
	// Columns are distinct. A column with no name is "".
	Columns []string
	marks   decimalMarks
}

// Column returns the position of the named column, or -1. Letter case counts only where it tells
// columns apart, as with a bearing's d and D.
func (h *Header) Column(name string) int {
	if exact := slices.Index(h.Columns, name); exact >= 0 {
		return exact
	}
	alike := func(column string) bool { return strings.EqualFold(column, name) }
	first := slices.IndexFunc(h.Columns, alike)
	if slices.ContainsFunc(h.Columns[first+1:], alike) {
		return -1
	}
	return first
}

// Errorf reports bad input at a cell.
func (h *Header) Errorf(row Row, column int, format string, args ...any) error {
	return input.Errorf("%s: line %d, column %q: "+format, append([]any{h.Name, row.Line, h.Columns[column]}, args...)...)
}

// Table is a whole table in memory.
type Table struct {
	Header
	Rows []Row
}

// Read reads a whole table.
func Read(name string, r io.Reader) (*Table, error) {
	reader, err := NewReader(name, r)
	if err != nil {
		return nil, err
	}
	table := &Table{Header: reader.Header}
	for {
		row, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return table, nil
		case err != nil:
			return nil, err
		case len(table.Rows) == MaxRows:
			return nil, input.Errorf("%s: more than the limit of %d rows", name, MaxRows)
		}
		table.Rows = append(table.Rows, row)
	}
}

// FromRows makes a table of a sheet's rows, in which numbers have a decimal point. Titles and blank rows are skipped.
func FromRows(name string, rows []Row) (*Table, error) {
	var filled []Row
	var first [][]string
	for _, row := range rows {
		row.Cells = tidy(row.Cells)
		if len(row.Cells) > 0 {
			filled = append(filled, row)
		}
	}
	if len(filled) == 0 {
		return nil, input.Errorf("%s: the table is empty", name)
	}
	for _, row := range filled[:min(len(filled), sampleRows)] {
		first = append(first, row.Cells)
	}
	filled = filled[countTitles(first):]
	table := &Table{Header: Header{Name: name, Columns: filled[0].Cells, marks: decimalMarks{point: true}}, Rows: filled[1:]}
	err := table.checkHeader(filled[0])
	for i := 0; i < len(table.Rows) && err == nil; i++ {
		table.Rows[i], err = table.fit(table.Rows[i])
	}
	return table, err
}

// Reader reads a table a row at a time, in constant memory.
type Reader struct {
	Header
	records *csv.Reader
	// allowance stops a row with no end, such as one with an unclosed quote, from filling memory.
	allowance *io.LimitedReader
}

// NewReader finds the table's layout and reads its header.
func NewReader(name string, r io.Reader) (*Reader, error) {
	text := bufio.NewReaderSize(input.Text(r), MaxRowBytes)
	start, err := text.Peek(MaxRowBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var content io.Reader = text
	if bytes.IndexByte(start, '\n') < 0 { // a spreadsheet's "CSV (Macintosh)"
		start, content = bytes.ReplaceAll(start, []byte("\r"), []byte("\n")), returnsAsNewlines{text}
	}
	layout := findLayout(start)
	reader := &Reader{Header: Header{Name: name, marks: layout.marks}, allowance: &io.LimitedReader{R: content}}
	reader.records = newRecords(reader.allowance, layout.separator)
	var header Row
	for range layout.titles + 1 {
		if header, err = reader.nextFilled(); errors.Is(err, io.EOF) {
			return nil, input.Errorf("%s: the table is empty", name)
		} else if err != nil {
			return nil, err
		}
	}
	reader.Columns = header.Cells
	return reader, reader.checkHeader(header)
}

type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	copy(buffer, bytes.ReplaceAll(buffer[:n], []byte("\r"), []byte("\n")))
	return n, err
}

func (h *Header) checkHeader(header Row) error {
	if len(header.Cells) > MaxColumns {
		return input.Errorf("%s: line %d: more than the limit of %d columns", h.Name, header.Line, MaxColumns)
	}
	seen, named := map[string]bool{}, false
	for _, column := range header.Cells {
		if seen[column] {
			return input.Errorf("%s: line %d: two columns are named %q", h.Name, header.Line, column)
		}
		seen[column] = column != ""
		named = named || (column != "" && !looksNumeric(column))
	}
	if !named {
		return input.Errorf("%s: line %d holds numbers where the columns' names should be", h.Name, header.Line)
	}
	return nil
}

// Next returns the next row that is not blank, or [io.EOF].
func (r *Reader) Next() (Row, error) {
	row, err := r.nextFilled()
	if err != nil {
		return row, err
	}
	return r.fit(row)
}

// fit gives a row a cell for each column.
func (h *Header) fit(row Row) (Row, error) {
	if len(row.Cells) > len(h.Columns) {
		return row, input.Errorf("%s: line %d has %d cells, but the header has %d", h.Name, row.Line, len(row.Cells), len(h.Columns))
	}
	row.Cells = append(row.Cells, make([]string, len(h.Columns)-len(row.Cells))...)
	if strings.EqualFold(row.Cells[0], "total") && slices.Contains(row.Cells, "") {
		return row, input.Errorf("%s: line %d looks like a total, and not like data; remove it", h.Name, row.Line)
	}
	return row, nil
}

func (r *Reader) nextFilled() (Row, error) {
	for {
		r.allowance.N = MaxRowBytes
		cells, err := r.records.Read()
		var malformed *csv.ParseError
		switch {
		case r.allowance.N == 0:
			return Row{}, input.Errorf("%s: a row is longer than the limit of %d bytes; is a quote left open?", r.Name, MaxRowBytes)
		case errors.As(err, &malformed):
			return Row{}, input.Errorf("%s: line %d: %w", r.Name, malformed.StartLine, malformed.Err)
		case err != nil:
			return Row{}, err
		}
		line, _ := r.records.FieldPos(0)
		for _, cell := range cells {
			if !utf8.ValidString(cell) || strings.ContainsRune(cell, 0) {
				return Row{}, input.Errorf("%s: line %d is not UTF-8 text; save the table as CSV UTF-8", r.Name, line)
			}
		}
		if cells = tidy(cells); len(cells) > 0 {
			return Row{Line: line, Cells: cells}, nil
		}
	}
}

func newRecords(r io.Reader, separator rune) *csv.Reader {
	records := csv.NewReader(r)
	records.Comma, records.FieldsPerRecord = separator, -1
	records.TrimLeadingSpace = separator != '\t' // it would swallow empty cells between tabs
	return records
}

// tidy trims each cell, and drops the empty ones at the end.
func tidy(cells []string) []string {
	width := 0
	for i, cell := range cells {
		if cells[i] = unguard(strings.TrimSpace(cell)); cells[i] != "" {
			width = i + 1
		}
	}
	return cells[:width]
}
