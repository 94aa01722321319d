package sample

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
)

// Set keeps samples in a scratch file, and in memory only where each one lies.
// Readers may run together, but not while a shard is being added.
type Set struct {
	file    *os.File
	bytes   int64
	samples []location
}

var _ gcnn.Samples = (*Set)(nil)

type location struct{ matrix, sample span }

type span struct{ offset, length int64 }

// NewSet returns an empty set whose file is in dir, or in the system's temporary folder if dir is empty.
func NewSet(dir string) (*Set, error) {
	file, err := os.CreateTemp(dir, "samples-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch file for samples: %w", err)
	}
	// With no name, the file goes away even if the process is killed.
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Set{file: file}, nil
}

// Close frees the scratch file.
func (s *Set) Close() error { return s.file.Close() }

// Len returns the number of samples.
func (s *Set) Len() int { return len(s.samples) }

// Bytes returns the size of the scratch file.
func (s *Set) Bytes() int64 { return s.bytes }

// Add appends a shard's samples.
func (s *Set) Add(shard *Shard) error {
	var pending []byte
	place := func(data []byte) span {
		pending = append(pending, data...)
		return span{s.bytes + int64(len(pending)-len(data)), int64(len(data))}
	}
	matrices := make([]span, len(shard.Matrices))
	for i, matrix := range shard.Matrices {
		matrices[i] = place(matrix)
	}
	samples := s.samples
	for _, record := range shard.Samples {
		if record.Matrix < 0 || record.Matrix >= len(matrices) {
			return errDamaged
		}
		samples = append(samples, location{matrices[record.Matrix], place(record.Data)})
	}
	if _, err := s.file.WriteAt(pending, s.bytes); err != nil {
		return fmt.Errorf("writing samples to the scratch folder: %w", err)
	}
	s.samples, s.bytes = samples, s.bytes+int64(len(pending))
	return nil
}

// NewReader returns a reader for one goroutine.
func (s *Set) NewReader() gcnn.Reader {
	var (
		d      decoder
		matrix span // the one that d holds
		buffer []byte
	)
	load := func(at span) error {
		buffer = slices.Grow(buffer[:0], int(at.length))[:at.length]
		_, err := s.file.ReadAt(buffer, at.offset)
		return err
	}
	return func(i int) (*gcnn.Graph, []float32, error) {
		at := s.samples[i]
		if at.matrix != matrix {
			matrix = span{}
			if err := errors.Join(load(at.matrix), d.setMatrix(buffer)); err != nil {
				return nil, nil, err
			}
			matrix = at.matrix
		}
		if err := load(at.sample); err != nil {
			return nil, nil, err
		}
		return d.sample(buffer)
	}
}
