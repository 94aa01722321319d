package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SolveRecord is what the manager keeps about a SolveJob from one run to the next.
type SolveRecord struct {
	// LastGood is the last successful result. A run that fails leaves it in place.
	// +optional
	LastGood *GoodSolve `json:"lastGood,omitempty"`
	// History lists the last successful results, newest first, without their files.
	// +kubebuilder:validation:MaxItems=10
	// +optional
	History []GoodSolve `json:"history,omitempty"`
	// IncumbentConfigMap is set when there is no store. Once a pod has been stopped, it holds the best solution so far.
	// +optional
	IncumbentConfigMap string `json:"incumbentConfigMap,omitempty"`
}

// GoodSolve is a successful result of a SolveJob.
type GoodSolve struct {
	Artifacts `json:",inline"`
	RunHash   string `json:"runHash"`
	// Time is when the result was first reported.
	Time metav1.Time `json:"time"`
	// +optional
	Result string `json:"result,omitempty"`
	// +optional
	Objective *float64 `json:"objective,omitempty"`
	// +optional
	Seconds *float64 `json:"seconds,omitempty"`
	// Policy is the start of the SHA-256 of the policy that the run took from its policyRef.
	// +optional
	Policy string `json:"policy,omitempty"`
	// +optional
	Slowdown *float64 `json:"slowdown,omitempty"`
}
