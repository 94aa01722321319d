package space

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// Row picks one part from each table of a catalogue. It can be compared, and serves as a map key.
// The zero value is every table's first part.
type Row struct {
	// packed holds four bytes for each table, less the zero bytes at its end. A number would not do, since
	// twenty tables of fifty parts have more rows than 64 bits can count.
	packed string
}

const partBytes = 4

// RowOf is the row with these parts, each counted from 0.
func RowOf(parts ...int) Row {
	packed := make([]byte, 0, partBytes*len(parts))
	for _, part := range parts {
		packed = binary.LittleEndian.AppendUint32(packed, uint32(part))
	}
	return Row{strings.TrimRight(string(packed), "\x00")}
}

// Part is the place of the row's part in one table.
func (r Row) Part(table int) int {
	var packed [partBytes]byte
	copy(packed[:], r.packed[min(partBytes*table, len(r.packed)):])
	return int(binary.LittleEndian.Uint32(packed[:]))
}

// With is the row that differs from this one only in one table's part.
func (r Row) With(table, part int) Row {
	packed := make([]byte, max(len(r.packed), partBytes*(table+1)))
	copy(packed, r.packed)
	binary.LittleEndian.PutUint32(packed[partBytes*table:], uint32(part))
	return Row{strings.TrimRight(string(packed), "\x00")}
}

// String lists the parts, as in 3.0.12.
func (r Row) String() string {
	parts := []string{strconv.Itoa(r.Part(0))}
	for table := 1; partBytes*table < len(r.packed); table++ {
		parts = append(parts, strconv.Itoa(r.Part(table)))
	}
	return strings.Join(parts, ".")
}

// MarshalText implements [encoding.TextMarshaler].
func (r Row) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Row) UnmarshalText(text []byte) error {
	var parts []int
	for field := range strings.SplitSeq(string(text), ".") {
		part, err := strconv.ParseUint(field, 10, 31)
		if err != nil {
			return err
		}
		parts = append(parts, int(part))
	}
	*r = RowOf(parts...)
	return nil
}
