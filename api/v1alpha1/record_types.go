package v1alpha1

// SolveRecord is what the manager keeps about a SolveJob from one run to the next.
type SolveRecord struct {
	// IncumbentConfigMap is set when there is no store. Once a pod has been stopped, it holds the best solution so far.
	// +optional
	IncumbentConfigMap string `json:"incumbentConfigMap,omitempty"`
}
