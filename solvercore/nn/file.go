package nn

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/nlpodyssey/safetensors"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// Format is a kind of safetensors file. Its metadata holds the format's name and version, a JSON
// description, and a checksum of that and the tensors.
type Format struct {
	Name    string
	Version int
	// DescriptionKey is the description's key in the metadata.
	DescriptionKey string
}

const (
	formatKey   = "format"
	versionKey  = "version"
	checksumKey = "sha256"
)

// Tensors are a file's contents, before the network that they belong to is known.
type Tensors map[string]safetensors.TensorView

// Encode writes a description and weights.
func (f Format) Encode(description any, w *Weights) ([]byte, error) {
	tensors, err := w.Tensors()
	if err != nil {
		return nil, err
	}
	return f.EncodeTensors(description, tensors)
}

// Tensors returns the weights by the names of their parameters.
func (w *Weights) Tensors() (Tensors, error) {
	tensors := Tensors{}
	for _, parameter := range w.network.Parameters() {
		data, err := binary.Append(nil, binary.LittleEndian, w.Get(parameter.Value).Data)
		if err != nil {
			return nil, err
		}
		if tensors[parameter.Name], err = safetensors.NewTensorView(safetensors.F32, parameter.shape(), data); err != nil {
			return nil, err
		}
	}
	return tensors, nil
}

// EncodeTensors writes a description and any tensors.
func (f Format) EncodeTensors(description any, tensors Tensors) ([]byte, error) {
	text, err := json.Marshal(description)
	if err != nil {
		return nil, err
	}
	return safetensors.Serialize(map[string]safetensors.TensorView(tensors), map[string]string{
		formatKey: f.Name, versionKey: strconv.Itoa(f.Version), f.DescriptionKey: string(text), checksumKey: tensors.checksum(string(text)),
	})
}

func (p Parameter) shape() []uint64 { return []uint64{uint64(p.Rows), uint64(p.Cols)} }

func (t Tensors) checksum(description string) string {
	hash := sha256.New()
	hash.Write([]byte(description))
	for _, name := range slices.Sorted(maps.Keys(t)) {
		hash.Write([]byte(name))
		hash.Write(t[name].Data())
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Decode checks a file and fills in its description. Its errors read on from the file's name.
func (f Format) Decode(data []byte, description any) (Tensors, error) {
	_, header, err := safetensors.ReadMetadata(data)
	if err != nil {
		return nil, fmt.Errorf("it is damaged, cut short, or not a safetensors file (%w)", err)
	}
	metadata := header.Metadata()
	switch version, _ := strconv.Atoi(metadata[versionKey]); {
	case metadata[formatKey] != f.Name:
		return nil, fmt.Errorf("its format is %q, not %s", metadata[formatKey], f.Name)
	case version > f.Version:
		return nil, input.CheckVersion("it", version, f.Version)
	case version < 1:
		return nil, fmt.Errorf("it is damaged: %q is not a format version", metadata[versionKey])
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, err
	}
	tensors := Tensors{}
	for _, tensor := range file.Tensors() {
		tensors[tensor.Name] = tensor.TensorView
	}
	if tensors.checksum(metadata[f.DescriptionKey]) != metadata[checksumKey] {
		return nil, errors.New("it is damaged: its contents do not match its checksum")
	}
	if err := json.Unmarshal([]byte(metadata[f.DescriptionKey]), description); err != nil {
		return nil, fmt.Errorf("its description is invalid: %w", err)
	}
	return tensors, nil
}

// Weights takes each of the network's parameters from the tensor of its name.
func (t Tensors) Weights(n *Network) (*Weights, error) {
	for _, parameter := range n.Parameters() {
		if tensor := t[parameter.Name]; tensor.DType() != safetensors.F32 || !slices.Equal(tensor.Shape(), parameter.shape()) {
			return nil, fmt.Errorf("it has no F32 tensor %s of shape %v", parameter.Name, parameter.shape())
		}
	}
	weights := n.ZeroWeights()
	for _, parameter := range n.Parameters() {
		values := make([]float32, parameter.Rows*parameter.Cols)
		if _, err := binary.Decode(t[parameter.Name].Data(), binary.LittleEndian, values); err != nil {
			return nil, fmt.Errorf("tensor %s: %w", parameter.Name, err)
		}
		if slices.ContainsFunc(values, func(value float32) bool { return !(math.Abs(float64(value)) <= math.MaxFloat32) }) {
			return nil, fmt.Errorf("tensor %s holds a value that is not finite", parameter.Name)
		}
		weights.Set(parameter.Value, values)
	}
	return weights, nil
}
