// Package workbook reads and writes Excel workbooks (.xlsx), through Excelize.
package workbook

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// Limits on a workbook. Reading a sheet takes about ten times its unpacked size in memory.
const (
	MaxUnpackedBytes = 128 << 20
	maxCells         = 20_000_000 // counting the empty ones before a filled one in its row
)

// Is reports whether a file starts as a workbook does, of the present format or of the old binary one.
func Is(start []byte) bool {
	return bytes.HasPrefix(start, []byte("PK\x03\x04")) || bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0"))
}

// Workbook is an open workbook. Its sheets are read one at a time.
type Workbook struct {
	name     string
	file     *excelize.File
	date1904 bool
	formats  map[int]format // by style
}

// Open opens a workbook that is in memory. The name is for messages.
func Open(name string, data []byte) (*Workbook, error) {
	// With the two limits equal, Excelize keeps everything in memory and leaves no temporary file.
	options := excelize.Options{RawCellValue: true, UnzipSizeLimit: MaxUnpackedBytes, UnzipXMLSizeLimit: MaxUnpackedBytes}
	file, err := excelize.OpenReader(bytes.NewReader(data), options)
	if err != nil {
		return nil, input.Errorf("%s: cannot be read as a workbook: %w; save it as .xlsx with no password, or as CSV", name, err)
	}
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return nil, input.Errorf("%s: %w", name, err)
	}
	return &Workbook{name, file, properties.Date1904 != nil && *properties.Date1904, map[int]format{}}, nil
}

// Sheets lists the sheets' names in order.
func (w *Workbook) Sheets() []string { return w.file.GetSheetList() }

// Table reads a sheet. A cell that is formatted as a date or a time comes as text such as 2027-01-04 06:00:00 or 1:30:00.
// It returns nil for an empty sheet.
func (w *Workbook) Table(ctx context.Context, sheet string) (*table.Table, error) {
	name := fmt.Sprintf("%s, sheet %q", w.name, sheet)
	rows, err := w.rows(ctx, sheet)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, input.Errorf("%s: %w", name, err)
	case len(rows) == 0:
		return nil, nil
	}
	return table.FromRows(name, rows)
}

func (w *Workbook) rows(ctx context.Context, sheet string) ([]table.Row, error) {
	// This parses the whole sheet, and so reports damage, at which the row iterator would only stop.
	merged, err := w.file.GetMergeCells(sheet)
	if err != nil {
		return nil, err
	}
	iterator, err := w.file.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer iterator.Close()
	var rows []table.Row
	for line, count := 1, 0; iterator.Next() && ctx.Err() == nil; line++ {
		cells, err := iterator.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		count += len(cells)
		if count > maxCells {
			return nil, fmt.Errorf("more than the limit of %d cells", maxCells)
		}
		for column := range cells {
			if cells[column], err = w.text(sheet, column, line, cells[column]); err != nil {
				return nil, err
			}
		}
		rows = append(rows, table.Row{Line: line, Cells: cells})
	}
	if !filled(rows) {
		return nil, iterator.Error()
	}
	fillMerged(rows, merged)
	return rows, iterator.Error()
}

func filled(rows []table.Row) bool {
	for _, row := range rows {
		if strings.TrimSpace(strings.Join(row.Cells, "")) != "" {
			return true
		}
	}
	return false
}

// fillMerged repeats a cell that is merged down a column, such as an order's number beside its operations.
func fillMerged(rows []table.Row, merged []excelize.MergeCell) {
	for _, area := range merged {
		column, first, _ := excelize.CellNameToCoordinates(area.GetStartAxis())
		_, last, _ := excelize.CellNameToCoordinates(area.GetEndAxis())
		if first < 1 || first > len(rows) || column < 1 || column > len(rows[first-1].Cells) {
			continue
		}
		for line := first + 1; line <= min(last, len(rows)); line++ {
			if row := &rows[line-1]; len(row.Cells) > 0 {
				row.Cells = append(row.Cells, make([]string, max(0, column-len(row.Cells)))...)
				row.Cells[column-1] = rows[first-1].Cells[column-1]
			}
		}
	}
}

// text turns a cell's stored value into what it means.
func (w *Workbook) text(sheet string, column, line int, stored string) (string, error) {
	number, notNumber := strconv.ParseFloat(stored, 64)
	if notNumber != nil && stored != "" {
		return stored, nil // it is text
	}
	cell, err := excelize.CoordinatesToCellName(column+1, line)
	if err != nil {
		return "", err
	}
	kind, err := w.file.GetCellType(sheet, cell)
	if err != nil || kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber {
		return stored, err
	}
	if stored == "" {
		formula, err := w.file.GetCellFormula(sheet, cell)
		if formula != "" {
			err = fmt.Errorf("cell %s has a formula that was never worked out; open the workbook in a spreadsheet and save it", cell)
		}
		return "", err
	}
	style, err := w.file.GetCellStyle(sheet, cell)
	if err != nil {
		return "", err
	}
	return w.formatOf(style).text(number, w.date1904), nil
}

// format is what a cell's number format shows.
type format struct{ date, clock bool }

var (
	// literals are the parts of a format code that stand for no field: quoted text, escapes, colours and locales.
	literals    = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^hms\]][^\]]*\]|\[magenta\]|general|am/pm`)
	dateFields  = regexp.MustCompile(`[dy]`)
	clockFields = regexp.MustCompile(`[hs]`)
)

func (w *Workbook) formatOf(style int) format {
	f, known := w.formats[style]
	if known {
		return f
	}
	if s, err := w.file.GetStyle(style); err == nil && s.CustomNumFmt != nil {
		code := literals.ReplaceAllString(strings.ToLower(*s.CustomNumFmt), "")
		f = format{dateFields.MatchString(code), clockFields.MatchString(code)}
	} else if err == nil {
		// The built-in formats, by their numbers in ECMA-376, 18.8.30.
		within := func(first, last int) bool { return first <= s.NumFmt && s.NumFmt <= last }
		f.date = within(14, 17) || within(22, 22) || within(27, 31) || within(36, 36) || within(50, 58)
		f.clock = within(18, 22) || within(32, 35) || within(45, 47)
	}
	w.formats[style] = f
	return f
}

func (f format) text(days float64, date1904 bool) string {
	const secondsInDay, maxDays = 24 * 60 * 60, 3e6
	seconds := int64(math.Round(days * secondsInDay))
	switch {
	case !f.date && !f.clock, !(days >= 0 && days < maxDays):
		// A spreadsheet shows 15 digits, so 0.1 + 0.2 is 0.3.
		shown, _ := strconv.ParseFloat(strconv.FormatFloat(days, 'g', 15, 64), 64)
		return table.FormatNumber(shown)
	case !f.date:
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	day, _ := excelize.ExcelDateToTime(float64(seconds/secondsInDay), date1904) // it fails only below 0
	if !f.clock && seconds%secondsInDay == 0 {
		return day.Format(time.DateOnly)
	}
	return day.Add(time.Duration(seconds%secondsInDay) * time.Second).Format(time.DateTime)
}
