package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// sampleRows is how many rows decide a table's layout.
const sampleRows = 500

type layout struct {
	separator rune
	titles    int // filled rows above the header
	marks     decimalMarks
}

// findLayout picks the separator that gives the greatest share of rows one width. A comma loses a tie, since
// decimal commas split rows evenly too.
func findLayout(start []byte) layout {
	best, bestShare := layout{separator: ','}, 0.0
	var bestRows [][]string
	for _, separator := range []rune{'\t', ';', ',', '|'} {
		rows, widths := sample(start, separator)
		width, count := commonest(widths)
		if share := float64(count) / float64(len(rows)); width > 1 && share > bestShare {
			best.separator, bestShare, bestRows = separator, share, rows
		}
	}
	best.titles = countTitles(bestRows)
	best.marks = findMarks(bestRows[best.titles:], best.separator)
	return best
}

// countTitles returns how many of the first filled rows lie above the header.
func countTitles(rows [][]string) int {
	filled := make([]int, len(rows))
	for i, row := range rows {
		filled[i] = len(row)
	}
	// A title is narrower than the rows beneath it.
	usual, _ := commonest(filled)
	at := max(0, slices.IndexFunc(filled, func(width int) bool { return width >= usual }))
	// So is a header that leaves a last column unnamed, but then what follows it is data.
	if at > 0 && len(rows[at-1]) > 1 && slices.ContainsFunc(rows[at], looksNumeric) && !slices.ContainsFunc(rows[at-1], looksNumeric) {
		at--
	}
	return at
}

// sample returns the first filled rows, and how many cells each had before the empty ones were dropped.
func sample(start []byte, separator rune) (rows [][]string, widths []int) {
	records := newRecords(bytes.NewReader(start), separator)
	records.LazyQuotes = true // the real read reports bad quotes
	for len(rows) < sampleRows {
		cells, err := records.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if row := tidy(cells); len(row) > 0 {
			rows, widths = append(rows, row), append(widths, len(cells))
		}
	}
	return rows, widths
}

// commonest returns the most frequent width, the larger on a tie, and its count.
func commonest(widths []int) (width, count int) {
	counts := map[int]int{}
	for _, candidate := range widths {
		counts[candidate]++
		if n := counts[candidate]; n > count || (n == count && candidate > width) {
			width, count = candidate, n
		}
	}
	return width, count
}
