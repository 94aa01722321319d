package table

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// ErrNotNumber is what [Header.Number] wraps for a cell of text, or an empty one.
var ErrNotNumber = errors.New("not a number")

var (
	withPoint = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	withComma = regexp.MustCompile(`^[-+]?\d*,\d+([eE][-+]?\d+)?$`)
	// eitherWay matches what is a fraction in one country and thousands in another.
	eitherWay     = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	groupedCommas = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	groupedPoints = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
	// groupedSpaces has thousands set off by spaces of any width or, in Switzerland, by apostrophes.
	groupedSpaces = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([\p{Zs}'’]\d{3})+([.,]\d+)?$`)
	groupSpace    = regexp.MustCompile(`[\p{Zs}'’]`)
	currencyFirst = regexp.MustCompile(`^([-+]?)` + currency + `\p{Zs}?([-+]?[\d.].*)$`)
	currencyLast  = regexp.MustCompile(`^(.*\d)\p{Zs}?` + currency + `$`)
)

const currency = `((?:US|CA|AU|NZ|HK|[ACRS])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK)`

// undecorate removes what a spreadsheet's number format adds: a currency, spaces between thousands, a typeset minus.
func undecorate(cell string) (bare, currency string) {
	if strings.Trim(cell, "0123456789.,+-eE") == "" {
		return cell, ""
	}
	bare = strings.Replace(cell, "−", "-", 1)
	if parts := currencyFirst.FindStringSubmatch(bare); parts != nil {
		bare, currency = parts[1]+parts[3], parts[2]
	} else if parts := currencyLast.FindStringSubmatch(bare); parts != nil {
		bare, currency = parts[1], parts[2]
	}
	if groupedSpaces.MatchString(bare) {
		bare = groupSpace.ReplaceAllString(bare, "")
	}
	return bare, currency
}

// decimalMarks says which mark a number such as 1,234 or 1.234 may be trusted to use as its decimal mark.
type decimalMarks struct{ point, comma bool }

// findMarks goes by the numbers that can be read only one way, and failing those by the separator.
func findMarks(rows [][]string, separator rune) decimalMarks {
	var seen decimalMarks
	for _, row := range rows {
		for _, cell := range row {
			if !strings.ContainsAny(cell, ".,") {
				continue
			}
			cell, _ = undecorate(cell)
			if !eitherWay.MatchString(cell) {
				seen.point = seen.point || (strings.Contains(cell, ".") && withPoint.MatchString(cell))
				seen.comma = seen.comma || withComma.MatchString(cell)
			}
		}
	}
	return decimalMarks{
		point: seen.point || (!seen.comma && separator != ';'),
		comma: seen.comma || (!seen.point && separator == ';'),
	}
}

func looksNumeric(cell string) bool {
	return withPoint.MatchString(cell) || withComma.MatchString(cell)
}

// Number reads a cell as a finite number, such as 1.5, 1,5, 5 700 or $3.98. It refuses one that has two readings.
func (h *Header) Number(row Row, column int) (float64, error) {
	value, err := h.ParseNumber(row.Cells[column])
	if err != nil {
		return 0, h.Errorf(row, column, "%w", err)
	}
	return value, nil
}

// ParseNumber is [Header.Number] for a part of a cell. Its error names no place.
func (h *Header) ParseNumber(text string) (float64, error) {
	plain, _ := undecorate(text)
	switch hasComma := strings.Contains(plain, ","); {
	case !hasComma && (!strings.Contains(plain, ".") || h.marks.point && strings.Count(plain, ".") == 1):
		// The usual case, which needs no pattern.
	case eitherWay.MatchString(plain) && (!hasComma || !h.marks.comma):
		return 0, fmt.Errorf("%q may be a fraction or thousands; write thousands with no separator, and use one decimal mark throughout", text)
	case withComma.MatchString(plain):
		plain = strings.Replace(plain, ",", ".", 1)
	case groupedCommas.MatchString(plain):
		plain = strings.ReplaceAll(plain, ",", "")
	case groupedPoints.MatchString(plain):
		plain = strings.NewReplacer(".", "", ",", ".").Replace(plain)
	}
	value, err := strconv.ParseFloat(plain, 64)
	// ParseFloat also takes names such as Inf and 0x1p3, which in a table are text.
	if err != nil || strings.ContainsAny(plain, "nNxX_") {
		return 0, fmt.Errorf("%q is %w", text, ErrNotNumber)
	}
	return value, nil
}

// Numeric reports whether every filled cell of a column is a number. For such a column it fails if a number has
// two readings, or if the numbers are in two currencies.
func (t *Table) Numeric(column int) (bool, error) {
	var fault error
	var first string // the column's currency
	for _, row := range t.Rows {
		if row.Cells[column] == "" {
			continue
		}
		_, err := t.Number(row, column)
		if errors.Is(err, ErrNotNumber) {
			return false, nil
		}
		_, currency := undecorate(row.Cells[column])
		first = cmp.Or(first, currency)
		if currency != "" && currency != first {
			err = t.Errorf(row, column, "the amounts are in both %s and %s; use one currency", first, currency)
		}
		fault = cmp.Or(fault, err)
	}
	return true, fault
}
