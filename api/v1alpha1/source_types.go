package v1alpha1

// Source says where an input comes from.
// +kubebuilder:validation:XValidation:rule="[has(self.uri), has(self.configMap), has(self.inline), has(self.generate)].exists_one(x, x)",message="set exactly one of uri, configMap, inline and generate"
// +kubebuilder:validation:XValidation:rule="!(has(self.generate) && has(self.sha256))",message="sha256 does not apply to generate"
type Source struct {
	// URI is a path, or an https, s3, gs, azblob or pvc://claim/path address.
	// Where many files are expected it may name a folder.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	URI string `json:"uri,omitempty"`
	// ConfigMap names a ConfigMap in the resource's namespace.
	// +optional
	ConfigMap *ConfigMapSource `json:"configMap,omitempty"`
	// Inline is the file's text.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=131072
	// +optional
	Inline string `json:"inline,omitempty"`
	// Generate makes instances of a built-in family.
	// +optional
	Generate *GenerateSource `json:"generate,omitempty"`
	// SHA256 is the digest that the file must have. A folder's digest is that of the output of
	// sha256sum for its files, sorted by name.
	// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{64}$`
	// +optional
	SHA256 string `json:"sha256,omitempty"`
}

// ConfigMapSource selects from a ConfigMap.
type ConfigMapSource struct {
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Key picks one entry. Without it, every entry is a file.
	// +kubebuilder:validation:Pattern=`^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$`
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Key string `json:"key,omitempty"`
}

// GenerateSource describes seeded instances.
type GenerateSource struct {
	// +kubebuilder:validation:Enum=jobshop;deliveries;setcover;auctions;facilities;indset
	Family string `json:"family"`
	// Size is written as the family expects, such as "10x10".
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Size string `json:"size,omitempty"`
	// Count is the number of instances to train on. The default is 1,000.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	// +optional
	Count int32 `json:"count,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +optional
	Seed int64 `json:"seed,omitempty"`
}

// Output says where results are kept.
type Output struct {
	// URI is a folder: a path, or an s3, gs, azblob or pvc://claim/path address.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('http://') && !self.startsWith('https://')",message="a web address cannot be written to"
	URI string `json:"uri"`
}

// PolicyUse names a learned policy, by the TrainJob that makes it or as a file.
type PolicyUse struct {
	// PolicyRef names a TrainJob.
	// +optional
	PolicyRef *PolicyReference `json:"policyRef,omitempty"`
	// PolicyWait is how long a new run waits for that TrainJob's current generation. After it, the run
	// takes the last good policy, or none. The default is 1h.
	// +optional
	PolicyWait Duration `json:"policyWait,omitempty"`
	// Policy is a policy file.
	// +optional
	Policy *Source `json:"policy,omitempty"`
}

// PolicyReference names a TrainJob.
type PolicyReference struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Namespace is the resource's own by default. A TrainJob elsewhere has to list this one in its shareWith.
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// SHA256 picks an older policy from the TrainJob's history.
	// +kubebuilder:validation:Pattern=`^[0-9a-f]{64}$`
	// +optional
	SHA256 string `json:"sha256,omitempty"`
}

// presentSources drops the sources that are not set.
func presentSources(sources ...*Source) []*Source {
	var present []*Source
	for _, source := range sources {
		if source != nil {
			present = append(present, source)
		}
	}
	return present
}
