package evaluate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/table"
)

// maxOutputBytes bounds a JSON file. Of a longer text, only the end is searched.
const maxOutputBytes = 64 << 20

// Output says where a simulator leaves one number. With none of Pattern, Column and Path, it follows the name and = or :.
type Output struct {
	Name string
	// File is relative to the evaluation's folder. Empty is the standard output.
	File string
	// Pattern is a regular expression. Its last match counts, and in that its first group, if it has one.
	Pattern string
	// Column is a heading of a CSV file. Row counts from 1, or from the end if it is negative. Zero is the last row.
	Column string
	Row    int
	// Path leads through a JSON file, as in results.modes[0].frequency.
	Path string
}

type outputReader struct {
	name, file string
	parse      func(path string) (float64, error)
}

func (o Output) reader() (outputReader, error) {
	r := outputReader{name: o.Name, file: filepath.Clean(cmp.Or(o.File, StdoutFile))}
	switch {
	case !filepath.IsLocal(r.file):
		return r, errors.New("the file must lie inside the evaluation's folder")
	case o.Column != "":
		r.parse = func(path string) (float64, error) { return readCell(path, o.Column, cmp.Or(o.Row, -1)) }
	case o.Path != "":
		r.parse = func(path string) (float64, error) { return readJSON(path, o.Path) }
	default:
		named := `(?:^|[^\w.])` + regexp.QuoteMeta(o.Name) + `[ \t]*[=:][ \t]*([^\s,;]+)`
		pattern, err := regexp.Compile("(?m)" + cmp.Or(o.Pattern, named))
		if err != nil {
			return r, err
		}
		r.parse = func(path string) (float64, error) { return readMatch(path, pattern) }
	}
	return r, nil
}

func (r outputReader) read(folder string) (float64, error) {
	value, err := r.parse(filepath.Join(folder, r.file))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, fmt.Errorf("the command wrote no %s", r.file)
	case err != nil:
		return 0, fmt.Errorf("%s: %w", r.file, err)
	case !finite(value):
		return 0, fmt.Errorf("%s: the value is not a finite number", r.file)
	}
	return value, nil
}

// readEnd returns up to limit bytes from the end of a file.
func readEnd(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, max(info.Size()-limit, 0), limit))
}

// fortranExponent turns 1.5D+03 into what Go reads.
var fortranExponent = strings.NewReplacer("D", "e", "d", "e")

func readMatch(path string, pattern *regexp.Regexp) (float64, error) {
	text, err := readEnd(path, maxOutputBytes)
	if err != nil {
		return 0, err
	}
	matches := pattern.FindAllSubmatch(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), -1)
	if len(matches) == 0 {
		return 0, errors.New("nothing matches")
	}
	found := strings.TrimSpace(string(matches[len(matches)-1][min(pattern.NumSubexp(), 1)]))
	value, err := strconv.ParseFloat(fortranExponent.Replace(found), 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number", found)
	}
	return value, nil
}

func readCell(path, heading string, place int) (float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	rows, err := table.NewReader("the table", file)
	if err != nil {
		return 0, err
	}
	column := rows.Column(heading)
	if column < 0 {
		return 0, fmt.Errorf("there is no column %q among %q", heading, rows.Columns)
	}
	var last []table.Row // as many as it takes to count back from the end
	for count := 1; ; count++ {
		row, err := rows.Next()
		switch {
		case errors.Is(err, io.EOF) && place < 0 && len(last) == -place:
			return rows.Number(last[0], column)
		case errors.Is(err, io.EOF):
			return 0, fmt.Errorf("there is no row %d among its %d", place, count-1)
		case err != nil:
			return 0, err
		case count == place:
			return rows.Number(row, column)
		}
		last = append(last, row)
		last = last[max(len(last)-max(-place, 0), 0):]
	}
}

// pathStep matches a quoted key, or a bare key or index.
var pathStep = regexp.MustCompile(`\[["']([^"']*)["']\]|([^.\[\]]+)`)

func readJSON(path, route string) (float64, error) {
	text, err := readEnd(path, maxOutputBytes)
	if err != nil {
		return 0, err
	}
	var value any
	if err := unmarshalLeniently(text, &value); err != nil {
		return 0, fmt.Errorf("it is not JSON of up to %d MiB: %w", maxOutputBytes>>20, err)
	}
	for _, match := range pathStep.FindAllStringSubmatch(strings.TrimPrefix(route, "$"), -1) {
		var found bool
		if value, found = member(value, match[1]+match[2]); !found {
			return 0, fmt.Errorf("%s leads nowhere at %q", route, match[1]+match[2])
		}
	}
	return metricOrNaN(value), nil
}

// member takes an object's key or a list's index. A negative index counts from the end.
func member(value any, step string) (any, bool) {
	if object, isObject := value.(map[string]any); isObject {
		value, found := object[step]
		return value, found
	}
	list, _ := value.([]any)
	index, err := strconv.Atoi(step)
	if index < 0 {
		index += len(list)
	}
	if err != nil || index < 0 || index >= len(list) {
		return nil, false
	}
	return list[index], true
}
