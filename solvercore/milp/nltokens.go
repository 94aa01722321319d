package milp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// nlTokens hides whether the body of an .nl file is text or binary. After a fault, every method returns zero.
type nlTokens interface {
	// record begins the next record, which is a line of a text file. It is false at the end, and after a fault.
	record() bool
	letter() byte
	integer() int
	real() float64
	// short is an integer that takes two bytes in a binary file.
	short() int
	name() string
	// comment is what follows # in the record: the name of a row or a column, if the writer was asked for them.
	comment() string
	// fail keeps the first fault, with its place.
	fail(cause error)
	fault() error
}

var errNLTruncated = errors.New("the file ends early, so it may be truncated")

type nlText struct {
	lines        *lines
	rest, remark []byte
	first        error
}

func (t *nlText) record() bool {
	for t.first == nil && t.lines.next() {
		t.rest, t.remark, _ = bytes.Cut(t.lines.line, []byte("#"))
		if t.lines.unended { // or a number could have lost digits
			t.fail(errors.New("the last line has no end"))
		} else if skipBlanks(t.rest, 0) < len(t.rest) {
			return true
		}
	}
	t.rest, t.remark = nil, nil
	return false
}

func (t *nlText) field() []byte {
	t.rest = t.rest[skipBlanks(t.rest, 0):]
	field := t.rest[:wordEnd(t.rest)]
	t.rest = t.rest[len(field):]
	return field
}

func (t *nlText) letter() byte {
	t.rest = t.rest[skipBlanks(t.rest, 0):]
	if len(t.rest) == 0 {
		return 0
	}
	letter := t.rest[0]
	t.rest = t.rest[1:]
	return letter
}

func (t *nlText) integer() int {
	field := t.field()
	value, err := strconv.Atoi(string(field))
	if err != nil {
		t.fail(fmt.Errorf("expected a whole number, but found %s", quoted(field)))
		return 0
	}
	return value
}

func (t *nlText) real() float64 {
	value, err := parseNumber(t.field())
	if err != nil {
		t.fail(err)
	}
	return value
}

func (t *nlText) short() int      { return t.integer() }
func (t *nlText) name() string    { return string(t.field()) }
func (t *nlText) comment() string { return string(bytes.TrimSpace(t.remark)) }
func (t *nlText) fault() error    { return t.first }

func (t *nlText) fail(cause error) {
	if t.first == nil {
		t.first = t.lines.fault(cause)
	}
	t.rest = nil
}

// nlBinary reads the form that AMPL itself writes by default, in the byte order of every processor that Espalier runs on.
type nlBinary struct {
	lines  *lines
	bytes  *bufio.Reader
	offset int64
	first  error
}

func (b *nlBinary) take(size int) []byte {
	data, err := b.bytes.Peek(size)
	if err != nil {
		b.fail(errNLTruncated)
	}
	if b.first != nil {
		return make([]byte, size)
	}
	_, _ = b.bytes.Discard(size) // they are buffered
	b.offset += int64(size)
	return data
}

func (b *nlBinary) record() bool {
	_, err := b.bytes.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		b.fail(err)
	}
	return err == nil && b.first == nil
}

func (b *nlBinary) letter() byte    { return b.take(1)[0] }
func (b *nlBinary) integer() int    { return int(int32(binary.LittleEndian.Uint32(b.take(4)))) }
func (b *nlBinary) short() int      { return int(int16(binary.LittleEndian.Uint16(b.take(2)))) }
func (b *nlBinary) comment() string { return "" }
func (b *nlBinary) fault() error    { return b.first }

func (b *nlBinary) real() float64 {
	value := math.Float64frombits(binary.LittleEndian.Uint64(b.take(8)))
	if math.Abs(value) >= Huge {
		return math.Copysign(Inf, value)
	}
	return value
}

func (b *nlBinary) name() string {
	const maxNameBytes = 1024
	size := b.integer()
	if size < 0 || size > maxNameBytes {
		b.fail(fmt.Errorf("a name has %d bytes", size))
		return ""
	}
	return string(b.take(size))
}

func (b *nlBinary) fail(cause error) {
	if b.first == nil {
		b.first = cmp.Or(b.lines.err(), input.Errorf("%s: at byte %d: %w", b.lines.name, b.offset, cause))
	}
}
