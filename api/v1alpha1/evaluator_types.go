package v1alpha1

import "k8s.io/apimachinery/pkg/util/intstr"

// Evaluator is the simulation that scores a design: a built-in, a program that speaks JSON lines, or a command with outputs.
// +kubebuilder:validation:XValidation:rule="has(self.builtin) != has(self.command)",message="set exactly one of builtin and command"
// +kubebuilder:validation:XValidation:rule="has(self.builtin) || !has(self.options)",message="options apply only to a builtin"
// +kubebuilder:validation:XValidation:rule="has(self.command) || !(has(self.image) || has(self.files) || has(self.env))",message="image, files and env apply only to a command"
// +kubebuilder:validation:XValidation:rule="has(self.command) || !has(self.outputs)",message="outputs apply only to a command"
// +kubebuilder:validation:XValidation:rule="has(self.outputs) || !has(self.templates)",message="templates need outputs, which say where the command leaves its numbers"
type Evaluator struct {
	// Builtin brings its own catalogue and variables, each used unless the spec has one.
	// +kubebuilder:validation:Enum=psig20;psig40;normcon40;tether-net
	// +optional
	Builtin string `json:"builtin,omitempty"`
	// Options are the built-in's own settings.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(k, type(self[k]) != int || (self[k] >= -2147483648 && self[k] <= 2147483647))",message="write a number this large in quotes"
	// +optional
	Options map[string]intstr.IntOrString `json:"options,omitempty"`
	// Image holds the command on a cluster, and needs nothing of Espalier's. A local run ignores it.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Image string `json:"image,omitempty"`
	// Command is the program and its arguments. No shell is involved.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Command []string `json:"command,omitempty"`
	// Files are placed in each worker's folder, beside the files that the command names.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Files []NamedSource `json:"files,omitempty"`
	// Templates are input files in which each @name@ is replaced by the input's value. A name that ends in .in loses that.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Templates []NamedSource `json:"templates,omitempty"`
	// Outputs say where the command leaves its numbers. With them it speaks no protocol: it runs once for each design,
	// in a clean folder, and its arguments may have placeholders too.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=200
	// +listType=map
	// +listMapKey=name
	// +optional
	Outputs []EvaluatorOutput `json:"outputs,omitempty"`
	// Env is added to the program's environment.
	// +kubebuilder:validation:MaxProperties=128
	// +optional
	Env map[string]string `json:"env,omitempty"`
	// TimeLimit is for one evaluation, which then counts as failed. The default is 24h.
	// +optional
	TimeLimit Duration `json:"timeLimit,omitempty"`
	// OutageLimit is how long to retry while the evaluator is unavailable, before the run stops to be resumed later.
	// The default is as long as the run has worked, from 30s to 1h.
	// +optional
	OutageLimit Duration `json:"outageLimit,omitempty"`
}

// EvaluatorOutput is one number that a command leaves behind. With none of pattern, column and path, it is the
// number after the last "name =" or "name:".
// +kubebuilder:validation:XValidation:rule="[has(self.pattern), has(self.column), has(self.path)].filter(x, x).size() <= 1",message="set at most one of pattern, column and path"
// +kubebuilder:validation:XValidation:rule="has(self.column) || !has(self.row)",message="row applies only to a column"
type EvaluatorOutput struct {
	// Name is the metric's. An output called objective is the objective.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// File lies in the evaluation's folder. The default is the command's standard output.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	File string `json:"file,omitempty"`
	// Pattern is a regular expression. The number is the first group of its last match.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Pattern string `json:"pattern,omitempty"`
	// Column is a heading of a CSV file.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	Column string `json:"column,omitempty"`
	// Row counts the column's rows from 1, or from the end if it is negative. The default is -1.
	// +kubebuilder:validation:XValidation:rule="self != 0",message="rows count from 1"
	// +optional
	Row int32 `json:"row,omitempty"`
	// Path leads through a JSON file, as in modes[0].frequency.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Path string `json:"path,omitempty"`
}

// NamedSource is a source with the name that it goes by.
type NamedSource struct {
	// Name defaults to the last part of the URI, or to the ConfigMap's key.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	Name   string `json:"name,omitempty"`
	Source `json:",inline"`
}

// sources lists the evaluator's files.
func (e *Evaluator) sources() []*Source { return append(sourcesOf(e.Files), sourcesOf(e.Templates)...) }

func sourcesOf(named []NamedSource) []*Source {
	var sources []*Source
	for i := range named {
		sources = append(sources, &named[i].Source)
	}
	return sources
}
