// Package torch asks peer.py, which is the branching network in PyTorch, for its speed and its results.
package torch

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/nlpodyssey/safetensors"

	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn/gcnntest"
)

// The script is embedded, so that a program that is carried to another machine needs no checkout.
//
//go:embed peer.py
var script []byte

// Request is one of the tasks that peer.py lists.
type Request struct {
	Task     string
	Threads  int
	Duration time.Duration

	Weights *nn.Weights
	Samples gcnntest.Samples
	// Gradients are ours, for the task "check".
	Gradients map[string][]float32
}

// Answer is what peer.py prints.
type Answer struct {
	Version    string    `json:"version"`
	Seconds    float64   `json:"seconds"`
	Scores     []float64 `json:"scores"`
	SlopeError float64   `json:"slopeError"`
}

// Ask runs the request with a Python command that has no arguments yet.
func (r Request) Ask(python *exec.Cmd) (Answer, error) {
	workload, err := r.encode()
	if err != nil {
		return Answer{}, err
	}
	folder, err := os.MkdirTemp("", "peer-")
	if err != nil {
		return Answer{}, err
	}
	defer os.RemoveAll(folder)
	file := filepath.Join(folder, "peer.py")
	if err := os.WriteFile(file, script, 0o600); err != nil {
		return Answer{}, err
	}
	python.Args = append(python.Args, file, r.Task, strconv.Itoa(r.Threads), fmt.Sprint(r.Duration.Seconds()))
	// Otherwise glibc returns each large tensor to the kernel, and PyTorch pays page faults on every call.
	python.Env = append(python.Environ(), "MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=4000000000")
	python.Stdin = bytes.NewReader(workload)
	output, err := python.Output()
	if err != nil {
		return Answer{}, fmt.Errorf("running PyTorch: %w", err)
	}
	var answer Answer
	err = json.Unmarshal(output, &answer)
	return answer, err
}

// encode writes the request's tensors as safetensors.
func (r Request) encode() ([]byte, error) {
	tensors := map[string]safetensors.TensorView{}
	var failed error
	put := func(name string, kind safetensors.DType, values any, shape ...uint64) {
		data, err := binary.Append(nil, binary.LittleEndian, values)
		view, invalid := safetensors.NewTensorView(kind, shape, data)
		tensors[name], failed = view, errors.Join(failed, err, invalid)
	}
	matrix := func(name string, m nn.Matrix) { put(name, safetensors.F32, m.Data, uint64(m.Rows), uint64(m.Cols)) }
	column := func(name string, values []float32) { matrix(name, nn.Matrix{Rows: len(values), Cols: 1, Data: values}) }
	indices := func(name string, values []int32) { put(name, safetensors.I32, values, uint64(len(values))) }
	for _, p := range gcnn.Parameters() {
		matrix("weights/"+p.Name, r.Weights.Get(p.Value))
		if gradient, ok := r.Gradients[p.Name]; ok {
			matrix("gradient/"+p.Name, nn.Matrix{Rows: p.Rows, Cols: p.Cols, Data: gradient})
		}
	}
	for i, s := range r.Samples {
		prefix := fmt.Sprintf("sample%d/", i)
		matrix(prefix+"variables", s.Variables)
		matrix(prefix+"constraints", s.Constraints)
		indices(prefix+"candidates", s.Candidates)
		column(prefix+"expert", s.Expert)
		for name, e := range map[string]nn.Edges{"to_constraints": s.ToConstraints, "to_variables": s.ToCandidates} {
			indices(prefix+name+".start", e.Start)
			indices(prefix+name+".source", e.Source)
			column(prefix+name+".weight", e.Weight)
		}
	}
	data, err := safetensors.Serialize(tensors, nil)
	return data, errors.Join(failed, err)
}
