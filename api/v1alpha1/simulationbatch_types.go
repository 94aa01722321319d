package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SimulationBatch evaluates a table or a sample of designs across pods.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=espalier,shortName=simulate
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name=Done,type=string,JSONPath=`.status.done`
// +kubebuilder:printcolumn:name=Failed,type=integer,JSONPath=`.status.failed`
// +kubebuilder:printcolumn:name=Infeasible,type=integer,JSONPath=`.status.infeasible`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type SimulationBatch struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec SimulationBatchSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status SimulationBatchStatus `json:"status,omitzero"`
}

// SimulationBatchList is a list of SimulationBatches.
// +kubebuilder:object:root=true
type SimulationBatchList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SimulationBatch `json:"items"`
}

// SimulationBatchSpec describes a batch.
// +kubebuilder:validation:XValidation:rule="[has(self.designs), has(self.sample), has(self.optimizeRun)].exists_one(x, x)",message="set exactly one of designs and sample"
// +kubebuilder:validation:XValidation:rule="has(self.sample) || !(has(self.catalog) || has(self.catalogs) || has(self.variables) || has(self.rules))",message="catalog, catalogs, variables and rules apply only to a sample"
// +kubebuilder:validation:XValidation:rule="!has(self.sample) || has(self.evaluator.builtin) || has(self.catalog) || has(self.catalogs) || has(self.variables)",message="there is nothing to sample: set catalog, variables or both"
// +kubebuilder:validation:XValidation:rule="!has(self.evaluator.builtin) || (!has(self.gpu) || (has(self.gpu.need) && self.gpu.need == 'preferred')) && !(has(self.pod) && has(self.pod.resources) && has(self.pod.resources.limits) && self.pod.resources.limits.exists(name, name.startsWith('nvidia.com/')))",message="a builtin evaluator cannot use a GPU: remove the request, or set gpu.need to preferred, which reserves none"
type SimulationBatchSpec struct {
	Evaluator Evaluator `json:"evaluator"`
	// Designs is a CSV file with a row for each design and a column for each of the evaluator's inputs.
	// +optional
	Designs *Source `json:"designs,omitempty"`
	// Sample draws the designs from the catalogue and the variables.
	// +optional
	Sample      *Sample `json:"sample,omitempty"`
	DesignSpace `json:",inline"`
	Goal        `json:",inline"`
	// OptimizeRun is set by the manager, on the batches that it makes for an OptimizeRun.
	// +optional
	OptimizeRun *OptimizeRunBatch `json:"optimizeRun,omitempty"`
	// MaxFailures is how many evaluations may fail before all pods stop. The default is half of the designs.
	// Raising it continues the batch.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MaxFailures *int32 `json:"maxFailures,omitempty"`
	// Pods is the number of shards, each a pod. The default is 1. A local run ignores it.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	Pods int32 `json:"pods,omitempty"`
	// Workers is the number of evaluations at once in each pod. The default is the cores available.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	Workers int32 `json:"workers,omitempty"`
	// Seed fixes the sample, and the seed that each evaluation receives.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	Seed    int64 `json:"seed,omitempty"`
	RunSpec `json:",inline"`
}

// Sample says how to draw designs.
// +kubebuilder:validation:XValidation:rule="(has(self.method) && self.method == 'grid') ? !has(self.count) && !has(self.rowsPerPoint) : has(self.count) && !has(self.levels)",message="a grid takes only levels, and the other methods need count"
type Sample struct {
	// Method is latinHypercube by default.
	// +kubebuilder:validation:Enum=latinHypercube;sobol;grid
	// +optional
	Method string `json:"method,omitempty"`
	// Count is the number of designs.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000000
	// +optional
	Count int32 `json:"count,omitempty"`
	// RowsPerPoint pairs each setting of the variables with this many distinct rows of the catalogue, which
	// is what a recommender learns from. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +optional
	RowsPerPoint int32 `json:"rowsPerPoint,omitempty"`
	// Levels is the number of values that each variable takes in a grid, with every row of the catalogue.
	// The default is 3. A variable that lists values takes them all.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	// +optional
	Levels int32 `json:"levels,omitempty"`
}

// OptimizeRunBatch names the folder through which an OptimizeRun's pod hands out designs.
type OptimizeRunBatch struct {
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// +kubebuilder:validation:Pattern=`^[0-9a-f]{16}$`
	RunHash string `json:"runHash"`
	// +kubebuilder:validation:Minimum=1
	Batch int32 `json:"batch"`
}

// SimulationBatchStatus is the state of a batch.
type SimulationBatchStatus struct {
	RunStatus   `json:",inline"`
	BatchReport `json:",inline"`
}

// BatchReport holds the figures of a whole batch, whichever pod gives them. They count only what is stored.
type BatchReport struct {
	// +optional
	Total int32 `json:"total,omitempty"`
	// Succeeded counts the evaluations that gave numbers, whether or not their constraints hold.
	// +optional
	Succeeded *int32 `json:"succeeded,omitempty"`
	// Infeasible counts those of them that break a constraint, once the batch is complete.
	// +optional
	Infeasible *int32 `json:"infeasible,omitempty"`
	// +optional
	Failed *int32 `json:"failed,omitempty"`
	// Done is the finished evaluations over the total, such as 150/200.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Done string `json:"done,omitempty"`
	// Failures are the first few in input order. The result table has them all.
	// +kubebuilder:validation:MaxItems=10
	// +optional
	Failures []EvaluationFailure `json:"failures,omitempty"`
}

// EvaluationFailure is an evaluation that gave no numbers.
type EvaluationFailure struct {
	// Evaluation is its number in the result table.
	Evaluation int32 `json:"evaluation"`
	// +kubebuilder:validation:MaxLength=512
	Error string `json:"error"`
}

// Batch is the spec of the SimulationBatch that evaluates the designs which this run's pod hands out under the number.
func (r *OptimizeRun) Batch(runHash string, number int32) SimulationBatchSpec {
	spec := r.Spec.DeepCopy()
	return SimulationBatchSpec{
		Evaluator:   spec.Evaluator,
		Goal:        spec.Goal,
		OptimizeRun: &OptimizeRunBatch{Name: r.Name, RunHash: runHash, Batch: number},
		Pods:        spec.Pods,
		Workers:     max(spec.Workers, 1),
		RunSpec:     spec.RunSpec,
	}
}

// KindName implements [Resource].
func (*SimulationBatch) KindName() string { return "SimulationBatch" }

// RunSpec implements [Resource].
func (b *SimulationBatch) RunSpec() *RunSpec { return &b.Spec.RunSpec }

// RunStatus implements [Resource].
func (b *SimulationBatch) RunStatus() *RunStatus { return &b.Status.RunStatus }

// Report implements [Resource].
func (b *SimulationBatch) Report() any { return &b.Status.BatchReport }

// PolicyUse implements [Resource].
func (*SimulationBatch) PolicyUse() *PolicyUse { return nil }

// Sources implements [Resource].
func (b *SimulationBatch) Sources() []*Source {
	return slices.Concat(presentSources(b.Spec.Designs), b.Spec.sources(), b.Spec.Evaluator.sources())
}

func (b *SimulationBatch) hashed() any {
	spec := b.Spec
	spec.Workers, spec.Pods, spec.Evaluator.OutageLimit = 0, 0, ""
	return &spec
}
