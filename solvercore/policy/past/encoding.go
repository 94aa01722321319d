package past

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// maxPlainBytes bounds what a file's solutions may expand to: some ten million columns.
const maxPlainBytes = 256 << 20

// stored is the JSON form. Its byte strings are compressed with Zstandard.
type stored struct {
	// Names has a zero byte after each name.
	Names []byte `json:"names,omitempty"`
	// Fingerprints holds 32-bit little-endian numbers.
	Fingerprints []byte    `json:"fingerprints,omitempty"`
	Shape        *Shape    `json:"shape,omitempty"`
	Instances    []string  `json:"instances"`
	Costs        []float64 `json:"costs"`
	// Values holds varints. For each solution there are its nonzero columns, their values, and its absent columns.
	// A list of columns is its length, and then the step from each to the next.
	Values []byte `json:"values"`
}

// With these options neither constructor can fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxPlainBytes))
		return decoder
	})
)

var errDamaged = errors.New("the past solutions are damaged")

// MarshalJSON implements [json.Marshaler].
func (s Solutions) MarshalJSON() ([]byte, error) {
	var names, values []byte
	for _, name := range s.Names {
		names = append(names, strings.ReplaceAll(name, "\x00", "_")...)
		names = append(names, 0)
	}
	out := stored{Names: compressor().EncodeAll(names, nil), Shape: s.Shape, Instances: []string{}}
	for _, solution := range s.List {
		out.Instances = append(out.Instances, solution.Instance)
		out.Costs = append(out.Costs, solution.Cost)
		values = appendColumns(values, solution.Nonzero)
		for _, value := range solution.Values {
			values = binary.AppendVarint(values, int64(math.Round(value)))
		}
		values = appendColumns(values, solution.Absent)
	}
	out.Values = compressor().EncodeAll(values, nil)
	if s.Fingerprints != nil {
		plain, err := binary.Append(nil, binary.LittleEndian, s.Fingerprints)
		if err != nil {
			return nil, err
		}
		out.Fingerprints = compressor().EncodeAll(plain, nil)
	}
	return json.Marshal(out)
}

func appendColumns(data []byte, columns []int32) []byte {
	data = binary.AppendVarint(data, int64(len(columns)))
	last := int32(-1)
	for _, j := range columns {
		data = binary.AppendVarint(data, int64(j-last))
		last = j
	}
	return data
}

// fits encodes the solutions only if they could be too large.
func (s Solutions) fits(maxBytes int) bool {
	const maxBytesPerEntry = 8
	entries := len(s.Fingerprints) * len(Fingerprint{})
	for _, name := range s.Names {
		entries += 1 + len(name)/4
	}
	for _, solution := range s.List {
		entries += len(solution.Nonzero) + len(solution.Absent)
	}
	if entries*maxBytesPerEntry <= maxBytes {
		return true
	}
	text, err := s.MarshalJSON()
	return err == nil && len(text) <= maxBytes
}

// UnmarshalJSON implements [json.Unmarshaler], and checks what it reads.
func (s *Solutions) UnmarshalJSON(text []byte) error {
	var in stored
	if err := json.Unmarshal(text, &in); err != nil {
		return err
	}
	names, namesErr := decompressor().DecodeAll(in.Names, nil)
	values, valuesErr := decompressor().DecodeAll(in.Values, nil)
	if namesErr != nil || valuesErr != nil || len(in.Instances) > MaxSolutions || len(in.Costs) != len(in.Instances) {
		return errDamaged
	}
	*s = Solutions{Shape: in.Shape}
	if len(names) > 0 {
		s.Names = strings.Split(string(names[:len(names)-1]), "\x00")
	}
	if in.Fingerprints != nil {
		plain, err := decompressor().DecodeAll(in.Fingerprints, nil)
		if err != nil || in.Shape != nil || len(plain) != len(s.Names)*binary.Size(Fingerprint{}) {
			return errDamaged
		}
		s.Fingerprints = make([]Fingerprint, len(s.Names))
		if _, err := binary.Decode(plain, binary.LittleEndian, s.Fingerprints); err != nil {
			return errDamaged
		}
	}
	r := varints{rest: values}
	for k, instance := range in.Instances {
		solution := Solution{Instance: instance, Cost: in.Costs[k], Nonzero: r.columns(s.columns())}
		for range solution.Nonzero {
			solution.Values = append(solution.Values, float64(r.next()))
		}
		solution.Absent = r.columns(s.columns())
		s.List = append(s.List, solution)
	}
	if r.failed {
		return errDamaged
	}
	return nil
}

// varints reads numbers, and remembers any failure.
type varints struct {
	rest   []byte
	failed bool
}

func (r *varints) next() int64 {
	value, length := binary.Varint(r.rest)
	if length <= 0 {
		r.failed = true
		return 0
	}
	r.rest = r.rest[length:]
	return value
}

// columns reads a rising list of indices below limit.
func (r *varints) columns(limit int) (columns []int32) {
	last := int64(-1)
	for range r.next() {
		step := r.next()
		if step <= 0 || step >= int64(min(limit, math.MaxInt32))-last {
			r.failed = true
			return nil
		}
		last += step
		columns = append(columns, int32(last))
	}
	return columns
}
