// Package wire is what the manager and a work pod tell each other. The manager hands the pod a [Task]
// as a file. The pod holds no API token, so it answers with [Line]s in its log, a [Summary] in its
// termination message, and its exit code. All that a pod says is untrusted.
package wire

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// Version is that of tasks and log lines.
const Version = 1

// Where a work pod finds things. It runs `solvercore work TaskFile`.
const (
	TaskFile = "/espalier/task/task.json"
	// ConfigMapRoot has a folder for each ConfigMap that a source names.
	ConfigMapRoot = "/espalier/configmaps"
	// ClaimRoot has a folder for each claim that a pvc:// address names.
	ClaimRoot = "/espalier/claims"
	// TerminationFile takes the pod's summary.
	TerminationFile = "/dev/termination-log"
)

// The exit codes of solvercore.
const (
	ExitDone        = 0 // a proof, or a solution at a limit that the user set
	ExitRetry       = 1 // anything else, store errors included
	ExitBadInput    = 2
	ExitNoSolution  = 3
	ExitInterrupted = 4 // work is saved, but not marked complete
)

// Task is one run, as handed to its pod.
type Task struct {
	Version int `json:"version"`
	// Resource has apiVersion, kind, name, namespace and spec.
	Resource json.RawMessage `json:"resource"`
	RunHash  string          `json:"runHash"`
	// Output is the folder for work and results: spec.output, the default store, or a folder in the pod.
	Output string `json:"output"`
	// WritableClaims are claims that the pod may not be able to write to, with the folder where each is mounted.
	// It checks them first, and answers with [Summary.EmptyClaims].
	WritableClaims map[string]string `json:"writableClaims,omitempty"`
	// ResultInLog asks for the result's files as chunks in the log, because Output does not outlive the run.
	ResultInLog bool `json:"resultInLog,omitempty"`
	// Policy is what the manager pinned for policyRef. For a TrainJob it is the policy in service.
	Policy *v1alpha1.StoredPolicy `json:"policy,omitempty"`
	// Keep has the SHA-256 of each policy that is in service or pinned, which pruning must spare.
	Keep []string `json:"keep,omitempty"`
	// Incumbent stands in for the stored [IncumbentFile] when Output does not outlive a pod. It may be missing,
	// or be for another model.
	Incumbent *v1alpha1.Source `json:"incumbent,omitempty"`
	// LastGood stands in for the result that [LatestFile] names, in the same case. Its ConfigMap may be missing.
	LastGood *v1alpha1.Artifacts `json:"lastGood,omitempty"`
}

// SplitClaim splits pvc://claim/path. The path that it returns cannot leave the claim.
func SplitClaim(uri string) (claim, inside string, ok bool) {
	rest, ok := strings.CutPrefix(uri, "pvc://")
	claim, inside, _ = strings.Cut(rest, "/")
	return claim, path.Clean("/" + inside), ok
}

// ResourceFolder is a resource's own folder within an output. Each run has a folder in it, named by its hash.
func ResourceFolder(resource v1alpha1.Resource) string {
	if batch, ok := resource.(*v1alpha1.SimulationBatch); ok && batch.Spec.OptimizeRun != nil {
		return batchFolder(batch.Namespace, batch.Spec.OptimizeRun)
	}
	return path.Join(resource.GetNamespace(), strings.ToLower(resource.KindName()), resource.GetName())
}
