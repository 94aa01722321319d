package workbook

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// Sheet is a table to write. A cell is a string, which is never taken for a formula, a number, a time or nil.
type Sheet struct {
	Name    string
	Columns []string
	Rows    [][]any
}

// Write writes a workbook. Sheets' names are changed as far as Excel needs.
func Write(w io.Writer, sheets []Sheet) error {
	file := excelize.NewFile()
	defer file.Close()
	bold, boldErr := file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	date, dateErr := file.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd hh:mm")})
	if err := errors.Join(boldErr, dateErr); err != nil {
		return err
	}
	taken := map[string]bool{"history": true} // Excel keeps that name for itself
	for i, sheet := range sheets {
		name := sheetName(sheet.Name, taken)
		var err error
		if i == 0 {
			err = file.SetSheetName(file.GetSheetName(0), name)
		} else {
			_, err = file.NewSheet(name)
		}
		if err != nil {
			return err
		}
		stream, err := file.NewStreamWriter(name)
		if err != nil {
			return err
		}
		if err := sheet.write(stream, bold, date); err != nil {
			return err
		}
	}
	return file.Write(w)
}

var forbiddenInNames = strings.NewReplacer(":", "-", `\`, "-", "/", "-", "?", "-", "*", "-", "[", "(", "]", ")", "'", "’")

func sheetName(wanted string, taken map[string]bool) string {
	const maxLength = 26 // of Excel's 31, which leaves room for a number
	var base strings.Builder
	length := 0
	for _, r := range forbiddenInNames.Replace(wanted) {
		length += (utf8.RuneLen(r) + 2) / 3 // in UTF-16
		if length <= maxLength && r >= ' ' {
			base.WriteRune(r)
		}
	}
	name := base.String()
	for n := 2; name == "" || taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s %d", base.String(), n)
	}
	taken[strings.ToLower(name)] = true
	return name
}

func (s Sheet) write(stream *excelize.StreamWriter, bold, date int) error {
	header := make([]any, len(s.Columns))
	for c, column := range s.Columns {
		header[c] = excelize.Cell{StyleID: bold, Value: column}
		if err := stream.SetColWidth(c+1, c+1, s.width(c)); err != nil {
			return err
		}
	}
	if err := stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	if err := stream.SetRow("A1", header); err != nil {
		return err
	}
	var cells []any
	for r, row := range s.Rows {
		cells = append(cells[:0], row...)
		for c, cell := range cells {
			if at, ok := cell.(time.Time); ok { // a spreadsheet has no time zones
				cells[c] = excelize.Cell{StyleID: date, Value: time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, time.UTC)}
			}
		}
		if err := stream.SetRow(fmt.Sprintf("A%d", r+2), cells); err != nil {
			return err
		}
	}
	return stream.Flush()
}

// width fits a column to its first cells.
func (s Sheet) width(column int) float64 {
	const sample, narrowest, widest, dateWidth = 100, 8, 60, 16
	width := max(narrowest, utf8.RuneCountInString(s.Columns[column]))
	for _, row := range s.Rows[:min(len(s.Rows), sample)] {
		switch cell := row[column].(type) {
		case string:
			width = max(width, utf8.RuneCountInString(cell))
		case time.Time:
			width = max(width, dateWidth)
		}
	}
	return float64(min(width, widest) + 2)
}
