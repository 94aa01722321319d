package wire

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// IncumbentFile lies in a SolveJob's own folder, outside any run's, so that a run with other limits finds it.
const IncumbentFile = "incumbent.json.gz"

const (
	incumbentVersion  = 1
	maxIncumbentBytes = 1 << 30
)

// ErrNewerFormat marks a file that a later version wrote.
var ErrNewerFormat = errors.New("it is newer than this program; upgrade it")

// Incumbent is the best that is known about one model: its best solution, if there is one, and its bound.
type Incumbent struct {
	FormatVersion int `json:"formatVersion"`
	// RunHash is the run that stored it.
	RunHash string `json:"runHash"`
	// Problem is a digest of the model, of the tables that go with it and of the settings that can change its answer.
	Problem string `json:"problem"`
	// Settings is the run hash without the limits.
	Settings string `json:"settings"`
	Maximize bool   `json:"maximize,omitempty"`
	// Report is a SolveReport. It has a result only if the solve has ended.
	Report json.RawMessage `json:"report"`
	// Files hold the solution, under the names that a result gives them.
	Files map[string][]byte `json:"files,omitempty"`
}

// Encode returns the contents of an [IncumbentFile].
func (i Incumbent) Encode() ([]byte, error) {
	i.FormatVersion = incumbentVersion
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	err := errors.Join(json.NewEncoder(zipped).Encode(i), zipped.Close())
	return data.Bytes(), err
}

// ReadIncumbent decodes an [IncumbentFile].
func ReadIncumbent(data []byte) (*Incumbent, error) {
	var incumbent Incumbent
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(unzipped, maxIncumbentBytes))
	}
	if err == nil {
		err = json.Unmarshal(data, &incumbent)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", IncumbentFile, err)
	}
	if incumbent.FormatVersion > incumbentVersion {
		return nil, fmt.Errorf("%s has format version %d: %w", IncumbentFile, incumbent.FormatVersion, ErrNewerFormat)
	}
	return &incumbent, nil
}
