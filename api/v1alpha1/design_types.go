package v1alpha1

import "slices"

// DesignSpace says what can be chosen: a row of a catalogue, and a value for each variable.
// +kubebuilder:validation:XValidation:rule="!(has(self.catalog) && has(self.catalogs))",message="set catalog or catalogs, not both"
type DesignSpace struct {
	// Catalog is a CSV file with a row for each valid combination of parts. A column called id names the rows.
	// +optional
	Catalog *Source `json:"catalog,omitempty"`
	// Catalogs are CSV files, and a design takes one row from each. A column name that several share
	// becomes name.column.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Catalogs []NamedSource `json:"catalogs,omitempty"`
	// +kubebuilder:validation:MaxItems=200
	// +listType=map
	// +listMapKey=name
	// +optional
	Variables []Variable `json:"variables,omitempty"`
	// Rules are conditions on the inputs, in CEL, such as "width <= 2 * height". A design that breaks one is never evaluated.
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=4096
	// +optional
	Rules []string `json:"rules,omitempty"`
}

// Variable is a number to choose between two bounds, both included, or one of some listed values.
// +kubebuilder:validation:XValidation:rule="has(self.min) == has(self.max)",message="set both min and max"
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || self.min <= self.max",message="min must not be above max"
// +kubebuilder:validation:XValidation:rule="!has(self.scale) || self.scale != 'log' || !has(self.min) || self.min > 0.0",message="a log scale needs min above 0"
type Variable struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// +optional
	Min *float64 `json:"min,omitempty"`
	// +optional
	Max *float64 `json:"max,omitempty"`
	// Step allows only min and the values a whole number of steps above it.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:ExclusiveMinimum=true
	// +optional
	Step float64 `json:"step,omitempty"`
	// Values replace min and max. They are all numbers, which have an order, or all texts, which have none.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=10000
	// +optional
	Values []Value `json:"values,omitempty"`
	// Scale is linear by default. Use log for a range that spans orders of magnitude.
	// +kubebuilder:validation:Enum=linear;log
	// +optional
	Scale string `json:"scale,omitempty"`
	// Type is continuous by default.
	// +kubebuilder:validation:Enum=continuous;integer
	// +optional
	Type string `json:"type,omitempty"`
}

// Value is a number or a text.
// +kubebuilder:validation:Type=""
// +kubebuilder:pruning:PreserveUnknownFields
type Value struct {
	// Raw is its JSON.
	Raw []byte `json:"-"`
}

// MarshalJSON implements [encoding/json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) { return v.Raw, nil }

// UnmarshalJSON takes any value, since a schema cannot ask for a number or a text. The run refuses the others.
func (v *Value) UnmarshalJSON(data []byte) error {
	v.Raw = slices.Clone(data)
	return nil
}

// Goal says which of two evaluations is the better.
// +kubebuilder:validation:XValidation:rule="!(has(self.direction) && has(self.objectives))",message="with objectives, set direction in each of them"
type Goal struct {
	// Objectives name the evaluator's metrics to minimise or maximise. Several give a Pareto front.
	// The default is the answers' own objective.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=metric
	// +optional
	Objectives []Objective `json:"objectives,omitempty"`
	// Constraints are limits on the evaluator's metrics. They hold beside the answers' own constraints.
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Constraints []MetricLimit `json:"constraints,omitempty"`
	// Direction is that of the answers' own objective, and is minimize by default.
	// +kubebuilder:validation:Enum=minimize;maximize
	// +optional
	Direction string `json:"direction,omitempty"`
	// EqualityTolerance is how far from 0 an equality may be. The default is 0.0001.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:ExclusiveMinimum=true
	// +optional
	EqualityTolerance float64 `json:"equalityTolerance,omitempty"`
}

// Objective is a metric to make small, or large.
type Objective struct {
	// Metric may also be objective, for the answers' own.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Metric string `json:"metric"`
	// Direction is minimize by default.
	// +kubebuilder:validation:Enum=minimize;maximize
	// +optional
	Direction string `json:"direction,omitempty"`
	// Reference is the worst value that is of interest, among several objectives. The search looks no further, and the
	// hypervolume is measured from it. The default lies a tenth of the front's extent beyond the front.
	// +optional
	Reference *float64 `json:"reference,omitempty"`
}

// MetricLimit keeps a metric within one bound or two. Equal bounds make it an equality.
// +kubebuilder:validation:XValidation:rule="has(self.min) || has(self.max)",message="set min, max or both"
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || self.min <= self.max",message="min must not be above max"
type MetricLimit struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Metric string `json:"metric"`
	// +optional
	Min *float64 `json:"min,omitempty"`
	// +optional
	Max *float64 `json:"max,omitempty"`
}

// sources lists the catalogue's tables.
func (d *DesignSpace) sources() []*Source {
	return append(presentSources(d.Catalog), sourcesOf(d.Catalogs)...)
}
