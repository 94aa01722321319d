package policy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/nn"
)

// MaxFileBytes is the size past which a file is not taken for a policy. A network takes about 260 KiB.
const MaxFileBytes = 64 << 20

var fileFormat = nn.Format{Name: "espalier-policy", Version: 2, DescriptionKey: "policy"}

// description is a file's JSON. Version 1 had no list of parts.
type description struct {
	*Policy
	Parts []storedPart `json:"parts"`
}

// storedPart has its tensors under names that begin with its kind and a slash.
type storedPart struct {
	Kind string          `json:"kind"`
	Data json.RawMessage `json:"data"`
}

// Encode returns the policy as a safetensors file.
func (p *Policy) Encode() ([]byte, error) {
	stored, all := description{Policy: p, Parts: []storedPart{}}, nn.Tensors{}
	for _, part := range p.Parts {
		data, tensors, err := part.Encode()
		if err != nil {
			return nil, err
		}
		text, err := json.Marshal(data)
		if err != nil {
			return nil, err
		}
		stored.Parts = append(stored.Parts, storedPart{part.Kind(), text})
		for name, tensor := range tensors {
			all[part.Kind()+"/"+name] = tensor
		}
	}
	return fileFormat.EncodeTensors(stored, all)
}

// Kind is a kind of [Part].
type Kind interface {
	Name() string
	// Decode reads and checks what [Part.Encode] returned. Its errors read on from the file's name.
	Decode(Stored) (Part, error)
}

// Stored is a part as a file holds it.
type Stored struct {
	Data    json.RawMessage
	Tensors nn.Tensors
	// Engine is the policy's.
	Engine driver.Engine
}

// Reader decodes policy files.
type Reader struct {
	Kinds []Kind
	// Solver has every engine that a policy may name.
	Solver driver.Solver
	// Upgrade adds the engine and the parts to a policy of format version 1, given its description and tensors.
	Upgrade func(p *Policy, description json.RawMessage, tensors nn.Tensors) error
}

// Decode reads a file's contents. Any failure is an [input.Error] that calls the file name.
func (r Reader) Decode(name string, data []byte) (*Policy, error) {
	p, err := r.decode(data)
	if err != nil {
		return nil, input.Errorf("policy %s: %w", name, err)
	}
	p.Name, p.SHA256 = path.Base(name), fmt.Sprintf("%x", sha256.Sum256(data))
	return p, nil
}

func (r Reader) decode(data []byte) (*Policy, error) {
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("it is larger than %d MiB, so it is not a policy", MaxFileBytes>>20)
	}
	var text json.RawMessage
	tensors, err := fileFormat.Decode(data, &text)
	if err != nil {
		return nil, err
	}
	p := &Policy{}
	stored := description{Policy: p}
	if err := json.Unmarshal(text, &stored); err != nil {
		return nil, fmt.Errorf("its description is invalid: %w", err)
	}
	if stored.Parts == nil {
		return p, r.Upgrade(p, text, tensors)
	}
	engine := r.Solver.Engine(p.Engine)
	if engine == nil && (p.Engine != "" || len(stored.Parts) > 0) {
		return nil, fmt.Errorf("it is for the engine %q, which this program lacks; upgrade Espalier", p.Engine)
	}
	for _, s := range stored.Parts {
		at := slices.IndexFunc(r.Kinds, func(kind Kind) bool { return kind.Name() == s.Kind })
		if at < 0 {
			return nil, fmt.Errorf("it has a part of the kind %q, which this program lacks; upgrade Espalier", s.Kind)
		}
		part, err := r.Kinds[at].Decode(Stored{Data: s.Data, Tensors: tensorsOf(s.Kind, tensors), Engine: engine})
		if err != nil {
			return nil, fmt.Errorf("in its %s, %w", s.Kind, err)
		}
		p.Parts = append(p.Parts, part)
	}
	return p, nil
}

func tensorsOf(kind string, all nn.Tensors) nn.Tensors {
	own := nn.Tensors{}
	for name, tensor := range all {
		if rest, found := strings.CutPrefix(name, kind+"/"); found {
			own[rest] = tensor
		}
	}
	return own
}
