package navco

import (
	"slices"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/optimize/feature"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// MaxFileBytes is the limit on a recommender's file, far above the largest catalogue's.
const MaxFileBytes = 64 << 20

var fileFormat = nn.Format{Name: "espalier-recommender", Version: 1, DescriptionKey: "recommender"}

// Model is a trained network with the encoding of its inputs. It serves any catalogue that has its columns.
type Model struct {
	Columns   []feature.Column `json:"columns"`
	Variables []space.Variable `json:"variables"`
	Transform Transform        `json:"transform"`
	Loss      Loss             `json:"loss"`
	Epochs    int              `json:"epochs"`
	// Validation is on the held-out contexts.
	Validation Metrics `json:"validation"`

	network *network
	weights *nn.Weights
}

func (m *Model) describeNetwork() {
	width := 0
	for _, column := range m.Columns {
		width += column.Width()
	}
	m.network = newNetwork(width, len(m.Variables), m.Loss == NodeLoss)
}

// Encode writes the model as a safetensors file.
func (m *Model) Encode() ([]byte, error) { return fileFormat.Encode(m, m.weights) }

// Decode reads what [Model.Encode] wrote. The name is for errors.
func Decode(name string, data []byte) (*Model, error) {
	m := &Model{}
	tensors, err := fileFormat.Decode(data, m)
	if err == nil {
		m.describeNetwork()
		m.weights, err = tensors.Weights(&m.network.Network)
	}
	if err != nil {
		return nil, input.Errorf("recommender %s: %w", name, err)
	}
	return m, nil
}

// Recommender is a model applied to one space. It is for one goroutine at a time.
type Recommender struct {
	model *Model
	rows  *feature.Rows
	// places gives, for each of the model's variables, its place in the space.
	places []int
	runner *nn.Runner
	batch  graphBatch
}

// For fails if the space lacks one of the model's columns or variables.
func (m *Model) For(s *space.Space) (*Recommender, error) {
	rows, err := feature.Encode(m.Columns, s.Catalog)
	if err != nil {
		return nil, err
	}
	r := &Recommender{model: m, rows: rows, runner: nn.NewRunner(m.weights, m.network.output)}
	for _, variable := range m.Variables {
		place := slices.IndexFunc(s.Variables, func(v space.Variable) bool { return v.Name == variable.Name })
		if place < 0 {
			return nil, input.Errorf("the recommender was trained with a variable %q, which this problem lacks", variable.Name)
		}
		r.places = append(r.places, place)
	}
	return r, nil
}

// Model is what can be stored.
func (r *Recommender) Model() *Model { return r.model }

// inputSpread brings a uniform input's standard deviation near 1.
const inputSpread = 3

func (r *Recommender) rowFeatures(row space.Row) []float32 {
	linear, logarithmic := make([]float64, r.rows.Width), make([]float64, r.rows.Width)
	r.rows.Fill(row, linear, logarithmic)
	features, at := make([]float32, max(r.rows.Width, 1)), 0
	for _, column := range r.rows.Columns {
		scale := linear
		if column.Wide() {
			scale = logarithmic
		}
		for range column.Width() {
			features[at] = float32(inputSpread * scale[at])
			at++
		}
	}
	return features
}

func (r *Recommender) contextFeatures(values []float64) []float32 {
	features := make([]float32, max(len(r.places), 1))
	for j, variable := range r.model.Variables {
		features[j] = float32(variable.Unit(min(max(values[r.places[j]], variable.Min), variable.Max)) - 0.5)
	}
	return features
}

func (r *Recommender) predict(graph []node) flows {
	r.batch.load(r.model.network, graph)
	r.batch.feed(r.model.network, r.runner)
	predicted, _ := r.model.network.take(r.runner.Run().Data, len(graph))
	return predicted
}

// Potentials implements [Ranker].
func (r *Recommender) Potentials(rows []space.Row, values []float64) (potentials []float64, curl float64) {
	graph, context := make([]node, len(rows)), r.contextFeatures(values)
	for i, row := range rows {
		graph[i] = node{row: r.rowFeatures(row), context: context}
	}
	predicted := r.predict(graph)
	potentials = predicted.potentials()
	total, cyclic := predicted.squares(potentials)
	return potentials, cyclic / max(total, 1e-300)
}
