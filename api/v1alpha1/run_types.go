package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RunSpec holds the settings that every kind has. Of these, only RunID is part of a run's hash.
// +kubebuilder:validation:XValidation:rule="!has(self.gpu) || !(has(self.pod) && has(self.pod.resources) && has(self.pod.resources.limits) && self.pod.resources.limits.exists(name, name.startsWith('nvidia.com/')))",message="ask for GPUs in gpu or in pod.resources, not both"
type RunSpec struct {
	// RunID is free text. Change it to run the same inputs again.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	RunID string `json:"runID,omitempty"`
	// Output is where results are kept. The default is ./results locally, and the chart's default
	// store on a cluster.
	// +optional
	Output *Output `json:"output,omitempty"`
	// KeepResults is how many results stay in the output. Older ones are deleted, with checkpoints that no run
	// will use. The last good result and any policy in service or pinned always stay. By default nothing is deleted.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	KeepResults int32 `json:"keepResults,omitempty"`
	// StoreSecret names a Secret whose keys, such as AWS_ACCESS_KEY_ID, become the pod's environment.
	// It replaces the chart's default. This and the settings below it apply on a cluster only.
	// +optional
	StoreSecret ObjectName `json:"storeSecret,omitempty"`
	// Suspend stops the run's pods. When it is unset again, the run resumes from what it has stored.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
	// Retries is how often a failed pod is replaced. The default is 3. An eviction uses none up,
	// and bad input is never retried.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	Retries *int32 `json:"retries,omitempty"`
	// Deadline fails a run that takes longer. It counts waiting and retries, but not time suspended.
	// +optional
	Deadline Duration `json:"deadline,omitempty"`
	// KeepJob is how long a finished run's Job and pods stay, for their logs. The default is 1h.
	// The resource and its result always stay.
	// +optional
	KeepJob Duration `json:"keepJob,omitempty"`
	// +optional
	Pod *PodSettings `json:"pod,omitempty"`
	// GPU asks for GPUs, which only an evaluator's command, and a training on the device cuda, can use.
	// +optional
	GPU *GPURequest `json:"gpu,omitempty"`
}

// RunStatus is the part of the status that every kind has.
type RunStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, Reconciling and Stalled, as kstatus reads them.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// +optional
	State State `json:"state,omitempty"`
	// RunHash identifies the run: it covers what affects the result, and runID.
	// +optional
	RunHash string `json:"runHash,omitempty"`
	// InputDigest is the SHA-256 of the inputs that the result answers.
	// +optional
	InputDigest string `json:"inputDigest,omitempty"`
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// NextCheckTime is when the schedule next looks at the data.
	// +optional
	NextCheckTime *metav1.Time `json:"nextCheckTime,omitempty"`
	// Policy is the policy that the run took from its policyRef.
	// +optional
	Policy *StoredPolicy `json:"policy,omitempty"`
	// Folder is the resource's own folder in its store, on a cluster. It holds the work and the results of every run.
	// +optional
	Folder string `json:"folder,omitempty"`
	// Artifacts are the result's files.
	// +optional
	Artifacts *Artifacts `json:"artifacts,omitempty"`
	// Notes say what the figures do not, such as that a policy went unused.
	// +optional
	Notes []string `json:"notes,omitempty"`
	// +optional
	GPU *GPUStatus `json:"gpu,omitempty"`
	// +optional
	Attempt Attempt `json:"attempt,omitzero"`
}

// Artifacts locates the files of a result.
type Artifacts struct {
	// URI is the folder that holds them.
	// +optional
	URI string `json:"uri,omitempty"`
	// ConfigMap holds them when there is no store.
	// +optional
	ConfigMap string `json:"configMap,omitempty"`
	// +optional
	Files []Artifact `json:"files,omitempty"`
}

// Artifact is one file of a result.
type Artifact struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	Bytes  int64  `json:"bytes"`
}

// StoredPolicy locates one trained policy.
type StoredPolicy struct {
	// URI is the policy file.
	// +optional
	URI string `json:"uri,omitempty"`
	// ConfigMap holds the file when there is no store.
	// +optional
	ConfigMap string `json:"configMap,omitempty"`
	// Namespace is that of the ConfigMap, if it is not the resource's own.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	SHA256    string `json:"sha256"`
}
