package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// OptimizeRun searches a catalogue and variables for the best feasible design, against an expensive evaluator.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=espalier,shortName=optimize
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name=Best,type=number,JSONPath=`.status.best.objective`
// +kubebuilder:printcolumn:name=Feasible,type=boolean,JSONPath=`.status.best.feasible`
// +kubebuilder:printcolumn:name=Evaluations,type=integer,JSONPath=`.status.evaluations`
// +kubebuilder:printcolumn:name=Converged,type=boolean,JSONPath=`.status.converged`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type OptimizeRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec OptimizeRunSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status OptimizeRunStatus `json:"status,omitzero"`
}

// OptimizeRunList is a list of OptimizeRuns.
// +kubebuilder:object:root=true
type OptimizeRunList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []OptimizeRun `json:"items"`
}

// OptimizeRunSpec describes a search.
// +kubebuilder:validation:XValidation:rule="!(has(self.policy) && has(self.policyRef))",message="set policy or policyRef, not both"
// +kubebuilder:validation:XValidation:rule="has(self.evaluator.builtin) || has(self.catalog) || has(self.catalogs) || has(self.variables)",message="there is nothing to choose: set catalog, variables or both"
// +kubebuilder:validation:XValidation:rule="!has(self.evaluator.builtin) || (!has(self.gpu) || (has(self.gpu.need) && self.gpu.need == 'preferred')) && !(has(self.pod) && has(self.pod.resources) && has(self.pod.resources.limits) && self.pod.resources.limits.exists(name, name.startsWith('nvidia.com/')))",message="a builtin evaluator cannot use a GPU: remove the request, or set gpu.need to preferred, which reserves none"
// +kubebuilder:validation:XValidation:rule="!has(self.objectives) || size(self.objectives) < 2 || !has(self.target)",message="a target needs a single objective"
// +kubebuilder:validation:XValidation:rule="!(has(self.objectives) && size(self.objectives) > 1 || has(self.asynchronous) && self.asynchronous) || (!has(self.method) || self.method == 'auto') && !has(self.policy) && !has(self.policyRef)",message="several objectives and asynchronous need method auto"
type OptimizeRunSpec struct {
	DesignSpace `json:",inline"`
	Evaluator   Evaluator `json:"evaluator"`
	Goal        `json:",inline"`
	// Method is auto by default, or navco if a recommender is named by policyRef or policy.
	// +kubebuilder:validation:Enum=auto;navco;mdpso
	// +optional
	Method string `json:"method,omitempty"`
	// MaxEvaluations is the budget, failures included. Raising it continues the run. The default is
	// 300 for auto, and 10,100 for navco and mdpso.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=200000
	// +optional
	MaxEvaluations int32 `json:"maxEvaluations,omitempty"`
	// Target stops the run once a feasible design is at least this good.
	// +optional
	Target *float64 `json:"target,omitempty"`
	// Workers is the number of evaluations at once in each pod. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	Workers int32 `json:"workers,omitempty"`
	// Pods above 1 spreads the evaluations over a cluster, as one SimulationBatch. A local run ignores it.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	Pods int32 `json:"pods,omitempty"`
	// BatchSize is the number of designs that auto proposes at a time. It defaults to pods times workers
	// at the first attempt, and is then recorded, so that a resume on other hardware matches.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	BatchSize int32 `json:"batchSize,omitempty"`
	// Asynchronous proposes a design whenever a worker is free, and does not wait for a batch. The history then depends
	// on the order in which evaluations finish.
	// +optional
	Asynchronous bool `json:"asynchronous,omitempty"`
	// Noisy says whether a design's outputs differ from one evaluation to the next. A noisy search repeats its best
	// designs, and reports a mean. If it is unset, auto repeats one design to find out, once its models suspect noise.
	// +optional
	Noisy *bool `json:"noisy,omitempty"`
	// StartFrom are tables of earlier evaluations, such as another run's export or a SimulationBatch's
	// result. They cost none of the budget, but their best is evaluated again. A row with no objective and no error is evaluated first.
	// +kubebuilder:validation:MaxItems=16
	// +optional
	StartFrom []Source `json:"startFrom,omitempty"`
	// Swarm adjusts navco and mdpso.
	// +optional
	Swarm *SwarmSettings `json:"swarm,omitempty"`
	// NavCo adjusts navco.
	// +optional
	NavCo     *NavCoSettings `json:"navco,omitempty"`
	PolicyUse `json:",inline"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	Seed    int64 `json:"seed,omitempty"`
	RunSpec `json:",inline"`
}

// SwarmSettings adjusts the particle swarm.
type SwarmSettings struct {
	// Particles defaults to 101.
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=2000
	// +optional
	Particles int32 `json:"particles,omitempty"`
	// StallIterations stops the run after this many iterations with no improvement. The default is 15.
	// +kubebuilder:validation:Minimum=1
	// +optional
	StallIterations int32 `json:"stallIterations,omitempty"`
}

// NavCoSettings adjusts how navco gathers its training data and learns from it.
type NavCoSettings struct {
	// Contexts is the number of settings of the variables to train on. The default is 80.
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=5000
	// +optional
	Contexts int32 `json:"contexts,omitempty"`
	// SubgraphRows is the number of rows evaluated in each context. The default is 30.
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=300
	// +optional
	SubgraphRows        int32 `json:"subgraphRows,omitempty"`
	RecommenderSettings `json:",inline"`
}

// RecommenderSettings adjusts the training of the edge-flow network.
type RecommenderSettings struct {
	// Transform is applied to the energies before their differences are learned. The default is rank.
	// +kubebuilder:validation:Enum=rank;raw;linear;log;log10x;log1000x;exponential
	// +optional
	Transform string `json:"transform,omitempty"`
	// Loss edge is the squared error of each flow, and sign, the default, adds a loss on its sign. With
	// node, the network learns a score for each row instead.
	// +kubebuilder:validation:Enum=sign;edge;node
	// +optional
	Loss string `json:"loss,omitempty"`
	// CycleWeight multiplies the mean squared curl in the loss. The default is 0.003.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	// +optional
	CycleWeight *float64 `json:"cycleWeight,omitempty"`
	// Epochs is the number of passes over the training contexts.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	// +optional
	Epochs int32 `json:"epochs,omitempty"`
}

// RecommenderTraining says what a design recommender learns from.
// +kubebuilder:validation:XValidation:rule="has(self.builtin) || has(self.catalog) || has(self.catalogs)",message="set builtin, catalog or catalogs"
// +kubebuilder:validation:XValidation:rule="!has(self.objectives) || size(self.objectives) < 2",message="a recommender learns a single objective"
type RecommenderTraining struct {
	// Evaluations is a table, or a folder of them, such as a SimulationBatch's result or an OptimizeRun's export.
	Evaluations Source `json:"evaluations"`
	// Builtin supplies the catalogue and the variables of that built-in, where they are not given.
	// +kubebuilder:validation:Enum=psig20;psig40;normcon40;tether-net
	// +optional
	Builtin             string `json:"builtin,omitempty"`
	DesignSpace         `json:",inline"`
	Goal                `json:",inline"`
	RecommenderSettings `json:",inline"`
}

// OptimizeRunStatus is the state of a search.
type OptimizeRunStatus struct {
	RunStatus      `json:",inline"`
	OptimizeReport `json:",inline"`
}

// OptimizeReport holds a search's figures. A value that does not exist yet is left out.
type OptimizeReport struct {
	// +optional
	Method string `json:"method,omitempty"`
	// Evaluations counts those finished, over all attempts, failures included.
	// +optional
	Evaluations *int32 `json:"evaluations,omitempty"`
	// +optional
	MaxEvaluations int32 `json:"maxEvaluations,omitempty"`
	// Failed counts the evaluations that gave no numbers.
	// +optional
	Failed int32 `json:"failed,omitempty"`
	// LastError is the text of the latest failure.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	LastError string `json:"lastError,omitempty"`
	// Imported counts the evaluations taken from startFrom.
	// +optional
	Imported int32 `json:"imported,omitempty"`
	// +optional
	BatchSize int32 `json:"batchSize,omitempty"`
	// Batch is 1 once a spread run has asked for the SimulationBatch that serves it.
	// +optional
	Batch int32 `json:"batch,omitempty"`
	// Best is the best feasible design or, while there is none, the one nearest to feasible. With several objectives
	// it is the best in the first.
	// +optional
	Best *BestDesign `json:"best,omitempty"`
	// Front is an even sample of the designs that no other beats in every objective, if there are several.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Front []FrontDesign `json:"front,omitempty"`
	// FrontSize counts all of those designs, which front.csv lists.
	// +optional
	FrontSize int32 `json:"frontSize,omitempty"`
	// Hypervolume is the front's, measured from the objectives' references.
	// +optional
	Hypervolume *float64 `json:"hypervolume,omitempty"`
	// Noisy says that the search treats the evaluator as noisy.
	// +optional
	Noisy bool `json:"noisy,omitempty"`
	// Importance lists the inputs that matter most to the first objective, once the search has ended.
	// +kubebuilder:validation:MaxItems=10
	// +optional
	Importance []InputShare `json:"importance,omitempty"`
	// Converged says that the best feasible design has stopped improving.
	// +optional
	Converged *bool `json:"converged,omitempty"`
	// Convergence is the best feasible objective, or with several the hypervolume, at some of the evaluations that improved it.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Convergence []ConvergencePoint `json:"convergence,omitempty"`
	// StopReason is BudgetSpent, TargetReached, Stalled, SpaceExhausted, EvaluatorFailing or EvaluatorUnavailable.
	// +optional
	StopReason string `json:"stopReason,omitempty"`
	// Recommender describes navco's network.
	// +optional
	Recommender *RecommenderReport `json:"recommender,omitempty"`
}

// BestDesign is one evaluated design.
type BestDesign struct {
	// Objective is the first one's value. In a noisy search it is the mean of the replicates.
	Objective float64 `json:"objective"`
	Feasible  bool    `json:"feasible"`
	// Metrics holds those that objectives and constraints name.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Metrics map[string]float64 `json:"metrics,omitempty"`
	// Replicates counts the design's evaluations, if it was repeated.
	// +optional
	Replicates int32 `json:"replicates,omitempty"`
	// Interval is the two ends of a 95% confidence interval for that mean.
	// +kubebuilder:validation:MaxItems=2
	// +optional
	Interval []float64 `json:"interval,omitempty"`
	// Violation sums how far the constraints are from holding.
	// +optional
	Violation float64 `json:"violation,omitempty"`
	// Evaluation is its number in evaluations.csv.
	Evaluation int32 `json:"evaluation"`
	// Inputs holds the row's columns and the variables by name. Inputs too large for a status are left to best.json.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Inputs *runtime.RawExtension `json:"inputs,omitempty"`
}

// FrontDesign is one design of a Pareto front.
type FrontDesign struct {
	// Evaluation is its number in evaluations.csv and front.csv.
	Evaluation int32 `json:"evaluation"`
	// Objectives are in the spec's order.
	// +kubebuilder:validation:MaxItems=8
	Objectives []float64 `json:"objectives"`
}

// InputShare is one input's part in the variation of an output.
type InputShare struct {
	// +kubebuilder:validation:MaxLength=128
	Input string `json:"input"`
	// Share is from 0 to 1.
	Share float64 `json:"share"`
}

// ConvergencePoint is the best feasible objective, or the hypervolume, after a number of evaluations.
type ConvergencePoint struct {
	Evaluations int32   `json:"evaluations"`
	Objective   float64 `json:"objective"`
}

// RecommenderReport measures an edge-flow network on contexts that it was not trained on.
type RecommenderReport struct {
	// SignAccuracy is the share of pairs of rows that it orders correctly.
	SignAccuracy float64 `json:"signAccuracy"`
	// Curl is the share of its flows' energy that runs in cycles, which no ranking explains.
	Curl float64 `json:"curl"`
	// Distrusted counts the recommendations set aside for their high curl.
	// +optional
	Distrusted int32 `json:"distrusted,omitempty"`
}

// KindName implements [Resource].
func (*OptimizeRun) KindName() string { return "OptimizeRun" }

// RunSpec implements [Resource].
func (r *OptimizeRun) RunSpec() *RunSpec { return &r.Spec.RunSpec }

// RunStatus implements [Resource].
func (r *OptimizeRun) RunStatus() *RunStatus { return &r.Status.RunStatus }

// Report implements [Resource].
func (r *OptimizeRun) Report() any { return &r.Status.OptimizeReport }

// PolicyUse implements [Resource].
func (r *OptimizeRun) PolicyUse() *PolicyUse { return &r.Spec.PolicyUse }

// Sources implements [Resource].
func (r *OptimizeRun) Sources() []*Source {
	sources := slices.Concat(r.Spec.sources(), r.Spec.Evaluator.sources(), presentSources(r.Spec.Policy))
	for i := range r.Spec.StartFrom {
		sources = append(sources, &r.Spec.StartFrom[i])
	}
	return sources
}

func (r *OptimizeRun) hashed() any {
	spec := r.Spec
	spec.Workers, spec.Pods, spec.Evaluator.OutageLimit = 0, 0, ""
	return &spec
}

func (t *RecommenderTraining) allSources() []*Source {
	return append(t.sources(), &t.Evaluations)
}
