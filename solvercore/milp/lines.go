package milp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/klauspost/compress/gzip"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// Limits on what the readers accept.
const (
	maxTextBytes = 8 << 30
	maxLineBytes = 256 << 20 // an LP file may hold its whole objective on one line
	maxEntries   = 1 << 30   // rows, columns or coefficients
	// A gzip file may grow maxExpansion times, plus freeExpansion bytes. Models shrink 5 to 40 times.
	maxExpansion  = 200
	freeExpansion = 32 << 20
)

// lines reads a text file, compressed or not, and words errors with the place that it has reached.
type lines struct {
	name     string
	raw      *bufio.Reader // what the scanner reads; it is free to use until the first call of next
	scanner  *bufio.Scanner
	source   *meter // the file's own bytes
	text     *meter
	line     []byte
	number   int
	unended  bool // the line is the last and has no line end
	repeated bool // next returns this line again
}

// meter counts the bytes read, and remembers why reading failed.
type meter struct {
	io.Reader
	count  int64
	err    error
	packed *meter // the compressed bytes behind these, if any
}

func (m *meter) Read(buffer []byte) (int, error) {
	if m.err != nil {
		return 0, m.err
	}
	n, err := m.Reader.Read(buffer)
	m.count += int64(n)
	switch {
	case m.count > maxTextBytes:
		err = fmt.Errorf("it is larger than the limit of %d GiB", maxTextBytes>>30)
	case m.packed != nil && m.count > m.packed.count*maxExpansion+freeExpansion:
		err = fmt.Errorf("it unpacks to over %d times its size; if it is a real model, unpack it first", maxExpansion)
	case m.packed != nil && err != nil && !errors.Is(err, io.EOF):
		err = fmt.Errorf("its gzip data is truncated or damaged: %w", err)
	}
	if !errors.Is(err, io.EOF) {
		m.err = err
	}
	return n, err
}

func newLines(r io.Reader, name string) (*lines, error) {
	const bufferBytes = 64 << 10
	l := &lines{name: name, source: &meter{Reader: r}}
	buffered := bufio.NewReaderSize(l.source, bufferBytes)
	l.text = &meter{Reader: buffered}
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			l.text.err = fmt.Errorf("its gzip header is truncated or damaged: %w", err)
			return nil, l.err()
		}
		l.text.Reader, l.text.packed = unpacked, l.source
	}
	l.raw = bufio.NewReaderSize(input.Text(l.text), bufferBytes)
	l.scanner = bufio.NewScanner(l.raw)
	l.scanner.Buffer(make([]byte, bufferBytes), maxLineBytes)
	l.scanner.Split(l.split())
	return l, nil
}

// split ends a line at LF, CRLF or a lone CR. It remembers how far it has looked, so a long line is searched once.
func (l *lines) split() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		end := searched
		for end < len(data) && data[end] != '\n' && data[end] != '\r' && data[end] != 0 {
			end++
		}
		next := end + 1
		switch {
		case !atEOF && (end == len(data) || data[end] == '\r' && next == len(data)):
			searched = end
			return 0, nil, nil
		case len(data) == 0:
			return 0, nil, nil
		case end == len(data):
			l.unended, next = true, end
		case data[end] == 0:
			return 0, nil, errBinary
		case data[end] == '\r' && next < len(data) && data[next] == '\n':
			next++
		}
		searched = 0
		return next, data[:end], nil
	}
}

var errBinary = errors.New("it holds binary data, not text")

// next moves to the next line, whose bytes last until the following call.
func (l *lines) next() bool {
	if l.repeated {
		l.repeated = false
		return true
	}
	if !l.scanner.Scan() {
		l.line = nil
		return false
	}
	l.line = l.scanner.Bytes()
	l.number++
	return true
}

// err says why next stopped before the end of the file. A failure of the source is not the file's fault.
func (l *lines) err() error {
	switch {
	case l.source.err != nil && l.source.count <= maxTextBytes:
		return fmt.Errorf("reading %s: %w", l.name, l.source.err)
	case l.text.err != nil:
		return input.Errorf("%s: %w", l.name, l.text.err)
	case errors.Is(l.scanner.Err(), bufio.ErrTooLong):
		return input.Errorf("%s:%d: the line is longer than the limit of %d MiB", l.name, l.number+1, maxLineBytes>>20)
	case l.scanner.Err() != nil:
		return input.Errorf("%s:%d: %w", l.name, l.number+1, l.scanner.Err())
	}
	return nil
}

// fault places a cause on the current line. If reading itself failed, that is the real cause.
func (l *lines) fault(cause error) error {
	if l.unended || l.line == nil {
		if err := l.err(); err != nil {
			return err
		}
	}
	if l.unended && l.line != nil {
		cause = fmt.Errorf("%w; the file stops in this line, so it may be truncated", cause)
	}
	return l.faultAt(l.number, cause)
}

func (l *lines) faultAt(line int, cause error) error {
	return input.Errorf("%s:%d: %w", l.name, line, cause)
}

// quoted shows a user's text in a message, at a length that keeps the message readable.
func quoted[Text string | []byte](text Text) string {
	const most = 60
	if len(text) > most {
		return strconv.Quote(string(text[:most])) + "..."
	}
	return strconv.Quote(string(text))
}

func isBlank(c byte) bool { return c <= ' ' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// appendFields is [bytes.Fields] with no allocation.
func appendFields(fields [][]byte, line []byte) [][]byte {
	const most = 16 // more than any line of MPS has, even with spaces in its names
	for from := 0; from < len(line) && len(fields) < most; from++ {
		if isBlank(line[from]) {
			continue
		}
		to := from + 1
		for to < len(line) && !isBlank(line[to]) {
			to++
		}
		fields, from = append(fields, line[from:to]), to
	}
	return fields
}

// parseNumber also reads Fortran's 1.5D3 and the fraction 9/10. Sizes from Huge up are infinite.
func parseNumber(text []byte) (float64, error) {
	if len(text) == 1 && isDigit(text[0]) {
		return float64(text[0] - '0'), nil
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		value = parseUnusualNumber(text)
	}
	switch {
	case math.IsNaN(value):
		return 0, fmt.Errorf("%s is not a number", quoted(text))
	case math.Abs(value) >= Huge:
		return math.Copysign(Inf, value), nil
	}
	return value, nil
}

func parseUnusualNumber(text []byte) float64 {
	parse := func(text []byte) float64 {
		value, err := strconv.ParseFloat(string(bytes.Replace(bytes.ToLower(text), []byte("d"), []byte("e"), 1)), 64)
		if err != nil {
			return math.NaN()
		}
		return value
	}
	above, below, isFraction := bytes.Cut(text, []byte("/"))
	if !isFraction {
		return parse(text)
	}
	if divisor := parse(below); divisor != 0 {
		return parse(above) / divisor
	}
	return math.NaN()
}

func parseCoefficient(text []byte) (float64, error) {
	value, err := parseNumber(text)
	if math.IsInf(value, 0) {
		return 0, fmt.Errorf("%s is too large for a coefficient, whose size must be below %g", quoted(text), Huge)
	}
	return value, err
}
