package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SolveJob solves a MILP or a job shop exactly, with a learned policy if one is named.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=espalier,shortName=solve
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name=Result,type=string,JSONPath=`.status.result`
// +kubebuilder:printcolumn:name=Objective,type=number,JSONPath=`.status.objective`
// +kubebuilder:printcolumn:name=Gap,type=number,JSONPath=`.status.gap`
// +kubebuilder:printcolumn:name=Nodes,type=integer,JSONPath=`.status.nodes`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type SolveJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec SolveJobSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status SolveJobStatus `json:"status,omitzero"`
}

// SolveJobList is a list of SolveJobs.
// +kubebuilder:object:root=true
type SolveJobList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SolveJob `json:"items"`
}

// Engine names a solver.
// +kubebuilder:validation:Enum=auto;scip;highs;jobshop
type Engine string

// The engines.
const (
	EngineAuto    Engine = "auto"
	EngineSCIP    Engine = "scip"
	EngineHiGHS   Engine = "highs"
	EngineJobShop Engine = "jobshop"
)

// Parameter is a parameter's value as in the engine's own settings file. In YAML, quote a number or a switch.
// +kubebuilder:validation:MaxLength=100
type Parameter string

// SolveJobSpec describes a solve.
// +kubebuilder:validation:XValidation:rule="!(has(self.policy) && has(self.policyRef))",message="set policy or policyRef, not both"
// +kubebuilder:validation:XValidation:rule="(!has(self.gpu) || (has(self.gpu.need) && self.gpu.need == 'preferred')) && !(has(self.pod) && has(self.pod.resources) && has(self.pod.resources.limits) && self.pod.resources.limits.exists(name, name.startsWith('nvidia.com/')))",message="a solve cannot use a GPU: remove the request, or set gpu.need to preferred, which reserves none"
type SolveJobSpec struct {
	// Model is an MPS or LP file or a job shop, or a folder of them, which gives a result for each.
	Model Source `json:"model"`
	// Engine is auto by default: the job-shop engine for a job shop, even one written as a MILP, and both SCIP and HiGHS for any other MILP.
	// +optional
	Engine    Engine `json:"engine,omitempty"`
	PolicyUse `json:",inline"`
	// WarmStart is an earlier solution or schedule.
	// +optional
	WarmStart *Source `json:"warmStart,omitempty"`
	ShopSpec  `json:",inline"`
	// TimeLimit is wall-clock time for one attempt.
	// +optional
	TimeLimit Duration `json:"timeLimit,omitempty"`
	// GapLimit stops the solve at this relative gap: 0.008 is 0.8%.
	// +optional
	GapLimit Gap `json:"gapLimit,omitempty"`
	// AbsoluteGap stops the solve once the objective is this close to the bound.
	// +kubebuilder:validation:Minimum=0
	// +optional
	AbsoluteGap float64 `json:"absoluteGap,omitempty"`
	// +kubebuilder:validation:Minimum=1
	// +optional
	NodeLimit int64 `json:"nodeLimit,omitempty"`
	// MemoryLimit stops the solve and keeps its incumbent. It is for the whole process, and defaults to
	// nine tenths of the container's limit, or less in a container under 960Mi.
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 1048576 : self.matches('^([0-9.]+[MGTPE]i?|[0-9]{4,}(k|Ki)|[0-9]{7,}|[0-9]{10,}m)$')",message="write a size such as 512Mi or 4Gi: a bare number is bytes, and m is a thousandth of a byte"
	// +optional
	MemoryLimit *Quantity `json:"memoryLimit,omitempty"`
	// Threads defaults to the cores available. A MILP's threads share their solutions, and either race or, under a
	// policy, divide one search tree. With one thread a solve is repeatable.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	Threads int32 `json:"threads,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	Seed int64 `json:"seed,omitempty"`
	// Exact asks for a MILP's proof in rational arithmetic, which is otherwise used only where floating point cannot be trusted.
	// +optional
	Exact bool `json:"exact,omitempty"`
	// Parameters are SCIP's or HiGHS's, by their own names, and choose that engine. One that could weaken a proof is refused.
	// +kubebuilder:validation:MaxProperties=200
	// +optional
	Parameters map[string]Parameter `json:"parameters,omitempty"`
	// Log keeps the MILP engines' own logs with the result, as engine.log.
	// +optional
	Log bool `json:"log,omitempty"`
	// Schedule says when to look at the model again, and to solve what is new or changed. A local run ignores it.
	// +optional
	Schedule Schedule `json:"schedule,omitempty"`
	// History is a folder that receives each solved model with its solution, for a TrainJob to learn from.
	// +optional
	History *Output `json:"history,omitempty"`
	// Pods share a folder's models, or cooperate on one model. The default is 1. A local run ignores it.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	Pods    int32 `json:"pods,omitempty"`
	RunSpec `json:",inline"`
}

// SolveJobStatus is the state of a solve.
type SolveJobStatus struct {
	RunStatus   `json:",inline"`
	SolveReport `json:",inline"`
	SolveRecord `json:",inline"`
}

// SolveReport holds a solve's figures. A value that does not exist yet is left out.
type SolveReport struct {
	// Result is Optimal, GapLimit, TimeLimit, NodeLimit, MemoryLimit, Interrupted, Infeasible,
	// Unbounded, InfeasibleOrUnbounded or NumericalFailure.
	// +optional
	Result string `json:"result,omitempty"`
	// +optional
	Objective *float64 `json:"objective,omitempty"`
	// +optional
	Bound *float64 `json:"bound,omitempty"`
	// Gap is |objective - bound| / min(|objective|, |bound|).
	// +optional
	Gap *float64 `json:"gap,omitempty"`
	// +optional
	Nodes *int64 `json:"nodes,omitempty"`
	// +optional
	Seconds *float64 `json:"seconds,omitempty"`
	// Exact says that the result and the bound were proved in rational arithmetic.
	// +optional
	Exact bool `json:"exact,omitempty"`
	// Conflict names what cannot hold together in an infeasible model: rows and bounds, or a job shop's deadlines and
	// fixed starts. It has the first 100.
	// +optional
	Conflict   []string `json:"conflict,omitempty"`
	ShopReport `json:",inline"`
	// Model says what was read, for a MILP.
	// +optional
	Model *ModelSummary `json:"model,omitempty"`
	// Engine is the one that ran.
	// +optional
	Engine Engine `json:"engine,omitempty"`
	// AppliedPolicy is set if a MILP was solved with a policy.
	// +optional
	AppliedPolicy *AppliedPolicy `json:"appliedPolicy,omitempty"`
	// PolicyDecisions counts the branchings that the policy's network chose.
	// +optional
	PolicyDecisions *int64 `json:"policyDecisions,omitempty"`
	// Slowdown is the solve's time over that which the policy's training measured on unseen instances.
	// For a folder it is the geometric mean over the models that this run solved.
	// +optional
	Slowdown *float64 `json:"slowdown,omitempty"`
	// Models is set for a folder. The figures above are then those of its only model, if it has just one.
	// +optional
	Models *ModelCounts `json:"models,omitempty"`
}

// ModelCounts says how far the models of a folder have got.
type ModelCounts struct {
	Total int32 `json:"total"`
	// Solved counts the models that this run answered.
	Solved int32 `json:"solved"`
	// Unchanged counts the models that an earlier run answered.
	Unchanged int32 `json:"unchanged"`
	// Failed counts the models that cannot be read, or that stopped with no usable solution.
	Failed int32 `json:"failed"`
	// Failures are the first few of those by name. The summary table has them all.
	// +kubebuilder:validation:MaxItems=5
	// +optional
	Failures []ModelFailure `json:"failures,omitempty"`
}

// ExitCode is that of the first model that failed, or 0. A command ends with it, although the run has succeeded.
func (c *ModelCounts) ExitCode() int {
	if c == nil || len(c.Failures) == 0 {
		return 0
	}
	return int(c.Failures[0].ExitCode)
}

// ModelFailure is a model of a folder that has no answer.
type ModelFailure struct {
	Name string `json:"name"`
	// ExitCode is what a solve of this model alone would have given.
	ExitCode int32  `json:"exitCode"`
	Message  string `json:"message"`
}

// AppliedPolicy says which policy a solve was given, and what of it took effect.
type AppliedPolicy struct {
	// Name is that of the policy's file, and SHA256 its digest.
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	// Parts lists those that took effect. The notes say why any other did not.
	// +optional
	Parts []string `json:"parts,omitempty"`
}

// ModelSummary is the size and sense of a MILP.
type ModelSummary struct {
	// Sense is minimize or maximize.
	Sense string `json:"sense"`
	// Rows counts the constraints.
	Rows int64 `json:"rows"`
	// Columns counts the variables.
	Columns int64 `json:"columns"`
	// Integers counts the columns that take whole numbers.
	Integers int64 `json:"integers"`
	// Nonzeros counts the rows' coefficients.
	Nonzeros int64 `json:"nonzeros"`
}

// KindName implements [Resource].
func (*SolveJob) KindName() string { return "SolveJob" }

// RunSpec implements [Resource].
func (j *SolveJob) RunSpec() *RunSpec { return &j.Spec.RunSpec }

// RunStatus implements [Resource].
func (j *SolveJob) RunStatus() *RunStatus { return &j.Status.RunStatus }

// Report implements [Resource].
func (j *SolveJob) Report() any { return &j.Status.SolveReport }

// PolicyUse implements [Resource].
func (j *SolveJob) PolicyUse() *PolicyUse { return &j.Spec.PolicyUse }

// Sources implements [Resource].
func (j *SolveJob) Sources() []*Source {
	return presentSources(&j.Spec.Model, j.Spec.Policy, j.Spec.WarmStart, j.Spec.Setups, j.Spec.Calendar, j.Spec.Resources)
}

func (j *SolveJob) hashed() any {
	spec := j.Spec
	spec.Threads, spec.Pods = 0, 0
	spec.Schedule, spec.History = "", nil
	return &spec
}
