// Package sample stores strong-branching samples compactly, and reads them back from disk as training needs them.
//
// The samples of one solve share its matrix for as long as that stays the same. A sample holds only its
// selection, the scores, and the features of their neighbourhood.
package sample

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/klauspost/compress/s2"

	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/nn/kernel"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
)

// Shard holds the samples of one solve. Each record is a compressed run of 32-bit words.
type Shard struct {
	Matrices [][]byte
	Samples  []Record
	Bytes    int
}

// Record is one sample.
type Record struct {
	Matrix int // in Shard.Matrices
	Data   []byte
}

// SetMatrix sets the matrix of the samples that follow.
func (s *Shard) SetMatrix(m *gcnn.Incidence) {
	e := &m.ByConstraint
	sizes := []int32{int32(m.Variables), int32(len(e.Start)), int32(len(e.Source))}
	s.Matrices = append(s.Matrices, s.compress(bytesOf(sizes), bytesOf(e.Start), bytesOf(e.Source), bytesOf(e.Weight)))
}

// Add adds a sample. g is the neighbourhood that the selection gives in the matrix.
func (s *Shard) Add(selected gcnn.Selection, g *gcnn.Graph, expert []float32) {
	sizes := []int32{int32(len(selected.Candidates)), int32(len(selected.Fixed)), int32(len(selected.Loose))}
	data := s.compress(bytesOf(sizes), bytesOf(selected.Candidates), bytesOf(selected.Fixed), bytesOf(selected.Loose), bytesOf(expert),
		byColumn(g.Variables), byColumn(g.Constraints))
	s.Samples = append(s.Samples, Record{len(s.Matrices) - 1, data})
}

func (s *Shard) compress(parts ...[]byte) []byte {
	data := slices.Clone(s2.EncodeBetter(nil, slices.Concat(parts...)))
	s.Bytes += len(data)
	return data
}

// byColumn lays features out so that flags and zeros form long runs.
func byColumn(features nn.Matrix) []byte {
	transposed := nn.NewMatrix(features.Cols, features.Rows)
	kernel.Transpose(transposed, features)
	return bytesOf(transposed.Data)
}

type word interface{ int32 | float32 }

func bytesOf[T word](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

var errDamaged = errors.New("a stored sample is damaged")

// maxWords bounds a record at 1 GiB, which is a matrix of over 100 million entries.
const maxWords = 1 << 28

// words reads a record in place.
type words struct {
	buffer, rest []int32
	failed       bool
}

func (w *words) open(data []byte) {
	w.rest = nil
	size, err := s2.DecodedLen(data)
	if w.failed = err != nil || size%4 != 0 || size/4 > maxWords; w.failed {
		return
	}
	w.buffer = slices.Grow(w.buffer[:0], size/4)[:size/4]
	_, err = s2.Decode(bytesOf(w.buffer), data)
	w.rest, w.failed = w.buffer, err != nil
}

func next[T word](w *words, n int) []T {
	if w.failed = w.failed || n < 0 || n > len(w.rest); w.failed {
		return nil
	}
	taken := w.rest[:n]
	w.rest = w.rest[n:]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(taken))), n)
}

func (w *words) count() int {
	if word := next[int32](w, 1); word != nil {
		return int(word[0])
	}
	return 0
}

func allBelow(indices []int32, limit int) bool {
	return !slices.ContainsFunc(indices, func(index int32) bool { return index < 0 || int(index) >= limit })
}

// decoder turns records back into graphs, reusing its memory.
type decoder struct {
	matrixWords, sampleWords words
	matrix                   gcnn.Incidence
	neighborhood             gcnn.Neighborhood
}

func (d *decoder) setMatrix(data []byte) error {
	w, e := &d.matrixWords, &d.matrix.ByConstraint
	w.open(data)
	variables, starts, edges := w.count(), w.count(), w.count()
	e.Start, e.Source, e.Weight = next[int32](w, starts), next[int32](w, edges), next[float32](w, edges)
	if w.failed || variables < 0 || variables > maxWords/gcnn.VariableFeatures || starts == 0 ||
		e.Start[0] != 0 || int(e.Start[starts-1]) != edges || !slices.IsSorted(e.Start) || !allBelow(e.Source, variables) {
		return errDamaged
	}
	d.matrix.Variables = variables
	d.matrix.Index()
	return nil
}

func (d *decoder) sample(data []byte) (*gcnn.Graph, []float32, error) {
	w, g := &d.sampleWords, &d.neighborhood.Graph
	w.open(data)
	count, fixed, loose := w.count(), w.count(), w.count()
	s := gcnn.Selection{Candidates: next[int32](w, count), Fixed: next[int32](w, fixed), Loose: next[int32](w, loose)}
	expert := next[float32](w, count)
	if w.failed || count == 0 || !allBelow(s.Candidates, d.matrix.Variables) || !allBelow(s.Fixed, d.matrix.Variables) ||
		!allBelow(s.Loose, d.matrix.ByConstraint.Targets()) {
		return nil, nil, errDamaged
	}
	if d.neighborhood.Select(&d.matrix, s); slices.Min(g.Candidates) < 0 {
		return nil, nil, errDamaged
	}
	for _, features := range []nn.Matrix{g.Variables, g.Constraints} {
		columns := next[float32](w, len(features.Data))
		if w.failed {
			return nil, nil, errDamaged
		}
		kernel.Transpose(features, nn.Matrix{Rows: features.Cols, Cols: features.Rows, Data: columns})
	}
	return g, expert, nil
}
