package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TrainJob learns a solving policy from instances, or a design recommender from simulation results.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=espalier,shortName=etrain
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name=Stage,type=string,JSONPath=`.status.stage`
// +kubebuilder:printcolumn:name=Accuracy,type=number,JSONPath=`.status.accuracy`
// +kubebuilder:printcolumn:name=Speed-up,type=number,JSONPath=`.status.speedUp`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type TrainJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec TrainJobSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status TrainJobStatus `json:"status,omitzero"`
}

// TrainJobList is a list of TrainJobs.
// +kubebuilder:object:root=true
type TrainJobList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TrainJob `json:"items"`
}

// TrainJobSpec describes a training.
// +kubebuilder:validation:XValidation:rule="has(self.branching) != has(self.recommender)",message="set exactly one of branching and recommender"
// +kubebuilder:validation:XValidation:rule="!(has(self.pod) && has(self.pod.resources) && has(self.pod.resources.limits) && self.pod.resources.limits.exists(name, name.startsWith('nvidia.com/')))",message="ask for a training's GPU with gpu, so that only the pod that fits the network gets one"
// +kubebuilder:validation:XValidation:rule="!has(self.gpu) || (has(self.gpu.need) && self.gpu.need == 'preferred') != (has(self.device) && self.device == 'cuda')",message="only device cuda trains on a GPU, and it cannot do without: set device to cuda and leave gpu.need required, or remove gpu"
// +kubebuilder:validation:XValidation:rule="!has(self.recommender) || !has(self.pods) || self.pods == 1",message="a recommender trains in one pod: remove pods"
type TrainJobSpec struct {
	// Branching learns a solving policy.
	// +optional
	Branching *BranchingTraining `json:"branching,omitempty"`
	// Recommender learns which catalogue row suits a setting of the variables, for an OptimizeRun to name.
	// +optional
	Recommender *RecommenderTraining `json:"recommender,omitempty"`
	// Budget is the wall-clock time for the whole training, over all attempts. The default is 20m.
	// +optional
	Budget Duration `json:"budget,omitempty"`
	// Device is where the network is fitted. The default, auto, is the CPU in this version. On a cluster, cuda needs gpu too.
	// +kubebuilder:validation:Enum=auto;cpu;cuda
	// +optional
	Device string `json:"device,omitempty"`
	// Threads defaults to the cores available.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	Threads int32 `json:"threads,omitempty"`
	// Pods share the solves of a policy's training. The default is 1. A local run ignores it.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	Pods int32 `json:"pods,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	Seed int64 `json:"seed,omitempty"`
	// ShareWith lists the other namespaces whose runs may use this TrainJob's policies. "*" stands for all.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:Pattern=`^(\*|[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)$`
	// +optional
	ShareWith []string `json:"shareWith,omitempty"`
	// Schedule says when to look at the data again, and to retrain if it has changed. It is a cron line
	// in UTC, such as "0 3 * * 1", "CRON_TZ=Europe/Oslo 0 3 * * 1", "@daily" or "@every 6h".
	// +optional
	Schedule Schedule `json:"schedule,omitempty"`
	RunSpec  `json:",inline"`
}

// BranchingTraining says what a solving policy learns from.
type BranchingTraining struct {
	// Instances are models of one family: a folder, a ConfigMap or a generator.
	Instances Source `json:"instances"`
	// GapLimit is the gap at which the solves that use the policy will stop.
	// +optional
	GapLimit Gap `json:"gapLimit,omitempty"`
	// Method auto, the default, keeps only what proves faster on unseen instances, and no-network does so
	// without a branching network. Method paper trains the published network under the published
	// solver settings, and always keeps it.
	// +kubebuilder:validation:Enum=auto;no-network;paper
	// +optional
	Method string `json:"method,omitempty"`
	// Engine is the one that the solves that use the policy will name. With auto, the default, training chooses,
	// and learns nothing for MILPs that are job shops.
	// +kubebuilder:validation:Enum=auto;scip;highs
	// +optional
	Engine string `json:"engine,omitempty"`
	// NetworkLevels confines the network to that many levels at the top of the search tree, and leaves
	// the rest to SCIP's rule. The default is all levels.
	// +kubebuilder:validation:Minimum=1
	// +optional
	NetworkLevels int32 `json:"networkLevels,omitempty"`
}

// TrainJobStatus is the state of a training.
type TrainJobStatus struct {
	RunStatus   `json:",inline"`
	TrainReport `json:",inline"`
	// LastGood is the policy in service. A retraining that fails leaves it in place.
	// +optional
	LastGood *StoredPolicy `json:"lastGood,omitempty"`
	// History lists the last policies that were in service, newest first. A policyRef can pin any of them.
	// +optional
	History PolicyHistory `json:"history,omitempty"`
}

// TrainedPolicy is one entry of a TrainJob's history.
type TrainedPolicy struct {
	StoredPolicy `json:",inline"`
	// RunHash is the last run that gave this policy.
	RunHash string `json:"runHash"`
	// Since is when the policy entered service.
	Since metav1.Time `json:"since"`
	// +optional
	SpeedUp *float64 `json:"speedUp,omitempty"`
}

// TrainReport holds a training's figures. A value that does not exist yet is left out.
type TrainReport struct {
	// +optional
	Stage string `json:"stage,omitempty"`
	// +optional
	Samples int64 `json:"samples,omitempty"`
	// +optional
	Epochs int32 `json:"epochs,omitempty"`
	// Device is where the network was fitted: cpu, or cuda and the card's name.
	// +optional
	Device string `json:"device,omitempty"`
	// Accuracy is the share of held-out cases in which the network's first choice is right.
	// +optional
	Accuracy *float64 `json:"accuracy,omitempty"`
	// AccuracyAt gives, for 1, 3, 5 and 10, the share in which one of that many first choices is right.
	// +optional
	AccuracyAt map[string]float64 `json:"accuracyAt,omitempty"`
	// Curl is the share of a recommender's flows that runs in cycles. Its Accuracy is over pairs of rows.
	// +optional
	Curl *float64 `json:"curl,omitempty"`
	// SpeedUp is the time of SCIP's default over the policy's, on unseen instances.
	// +optional
	SpeedUp *float64 `json:"speedUp,omitempty"`
	// SpeedUpInterval is the 95% confidence interval of SpeedUp.
	// +kubebuilder:validation:MaxItems=2
	// +optional
	SpeedUpInterval []float64 `json:"speedUpInterval,omitempty"`
	// Parts lists what the policy holds. A finished training with none gave SCIP's defaults.
	// +optional
	Parts []string `json:"parts,omitempty"`
	// +optional
	Seconds *float64 `json:"seconds,omitempty"`
}

// KindName implements [Resource].
func (*TrainJob) KindName() string { return "TrainJob" }

// RunSpec implements [Resource].
func (j *TrainJob) RunSpec() *RunSpec { return &j.Spec.RunSpec }

// RunStatus implements [Resource].
func (j *TrainJob) RunStatus() *RunStatus { return &j.Status.RunStatus }

// Report implements [Resource].
func (j *TrainJob) Report() any { return &j.Status.TrainReport }

// PolicyUse implements [Resource].
func (*TrainJob) PolicyUse() *PolicyUse { return nil }

// Sources implements [Resource].
func (j *TrainJob) Sources() []*Source {
	var sources []*Source
	if j.Spec.Branching != nil {
		sources = append(sources, &j.Spec.Branching.Instances)
	}
	if j.Spec.Recommender != nil {
		sources = append(sources, j.Spec.Recommender.allSources()...)
	}
	return sources
}

func (j *TrainJob) hashed() any {
	spec := j.Spec
	spec.Threads, spec.Device, spec.Schedule = 0, "", ""
	spec.ShareWith, spec.Pods = nil, 0
	return &spec
}
