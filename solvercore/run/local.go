package run

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// Runner runs one resource. It is [Execute], with whatever the caller shows around it.
type Runner func(context.Context, v1alpha1.Resource, Options) wire.Summary

// Run does locally what the manager does on a cluster. It runs the resources in the files' order, except
// that a TrainJob goes before a resource that names it. One that fails does not stop the rest.
// It returns the resources that it ran, and the first exit code that is not zero.
func (m *Manifests) Run(ctx context.Context, runner Runner) (ran []v1alpha1.Resource, exitCode int) {
	var start func(placedResource)
	start = func(resource placedResource) {
		if slices.Contains(ran, resource.Resource) {
			return
		}
		options := Options{Site: inputs.Site{BaseDir: resource.baseDir, ConfigMaps: m.configMap}, Checked: true}
		if use := resource.PolicyUse(); use != nil && use.PolicyRef != nil {
			named := v1alpha1.TrainJobOf(resource.Resource)
			if trainJob, found := m.trainJob(named.Namespace, named.Name); found {
				start(trainJob)
			}
			options.Policy = readInService(named.Namespace, named.Name).Policies.Find(use.PolicyRef.SHA256)
		}
		if resource.KindName() == "TrainJob" {
			options.Policy = readInService(resource.GetNamespace(), resource.GetName()).Policies.Find("")
			options.KeepPolicies = m.pinnedPolicies()
		}
		if ctx.Err() != nil {
			exitCode = wire.ExitInterrupted
			return
		}
		summary := runner(ctx, resource.Resource, options)
		if trainJob, ok := resource.Resource.(*v1alpha1.TrainJob); ok {
			putInService(ctx, trainJob)
		}
		ran = append(ran, resource.Resource)
		exitCode = cmp.Or(exitCode, summary.ExitCode)
		if solve, ok := resource.Resource.(*v1alpha1.SolveJob); ok {
			exitCode = cmp.Or(exitCode, solve.Status.Models.ExitCode())
		}
	}
	for _, resource := range m.resources {
		start(resource)
	}
	return ran, exitCode
}

// pinnedPolicies lists the digests that the resources' policyRefs name.
func (m *Manifests) pinnedPolicies() (digests []string) {
	for _, resource := range m.resources {
		if use := resource.PolicyUse(); use != nil && use.PolicyRef != nil {
			digests = append(digests, use.PolicyRef.SHA256)
		}
	}
	return digests
}

func (m *Manifests) trainJob(namespace, name string) (placedResource, bool) {
	for _, resource := range m.resources {
		if resource.KindName() == "TrainJob" && resource.GetNamespace() == namespace && resource.GetName() == name {
			return resource, true
		}
	}
	return placedResource{}, false
}

// inService stands in for a TrainJob's status between local runs. It lives under ./results whatever the
// TrainJob's output, since a later policyRef gives only a name.
type inService struct {
	FormatVersion int `json:"formatVersion"`
	// Policies has the newest first.
	Policies v1alpha1.PolicyHistory `json:"policies"`
}

const inServiceFile = "policies.json"

func inServiceFolder(namespace, name string) string {
	trainJob := &v1alpha1.TrainJob{}
	trainJob.Namespace, trainJob.Name = namespace, name
	return filepath.Join(defaultOutput, wire.ResourceFolder(trainJob))
}

// readInService gives no policies if none can be read. The run that wanted one says so.
func readInService(namespace, name string) (history inService) {
	data, err := os.ReadFile(filepath.Join(inServiceFolder(namespace, name), inServiceFile))
	if err != nil || json.Unmarshal(data, &history) != nil {
		return inService{}
	}
	return history
}

func putInService(ctx context.Context, trainJob *v1alpha1.TrainJob) {
	status := &trainJob.Status
	status.History = readInService(trainJob.Namespace, trainJob.Name).Policies
	if !trainJob.PutInService(metav1.Now()) {
		return
	}
	history := inService{FormatVersion: results.FormatVersion, Policies: status.History}
	if err := history.write(context.WithoutCancel(ctx), inServiceFolder(trainJob.Namespace, trainJob.Name)); err != nil {
		status.Notes = append(status.Notes, "a policyRef will not find this policy: "+err.Error())
	}
}

func (s inService) write(ctx context.Context, folder string) error {
	dir, err := store.OpenDir(ctx, folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	return results.WriteJSON(ctx, dir, inServiceFile, s)
}
