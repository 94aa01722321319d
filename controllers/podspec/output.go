package podspec

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/kinds"
)

const lastingStores = "an s3://, gs://, azblob:// or pvc://claim/path address"

// Output is where a run keeps its work and its result.
type Output struct {
	URI string
	// InLog says that the result has no store, and reaches a ConfigMap through the pod's log.
	InLog bool
	// Claim, if set, is a claim for checkpoints that the manager has to create.
	Claim *corev1.PersistentVolumeClaim
}

func outlivesPod(uri string) bool {
	scheme, _, found := strings.Cut(uri, "://")
	return found && slices.Contains([]string{"s3", "gs", "azblob", "pvc"}, scheme)
}

// Store is the resource's own output, or else the default store. It is empty if there is neither.
func (in *Installation) Store(r v1alpha1.Resource) string {
	if output := r.RunSpec().Output; output != nil {
		return output.URI
	}
	return in.DefaultStore
}

// ChooseOutput finds a place for the run's work and result, or fails a run that would lose them.
func ChooseOutput(r v1alpha1.Resource, in *Installation) (Output, error) {
	traits, store := kinds.Of(r), in.Store(r)
	switch {
	case outlivesPod(store):
		return Output{URI: store}, nil
	case store != "":
		return Output{}, diagnose.Fail(diagnose.OutputRequired, "spec.output.uri would be lost with the pod; on a cluster it must be %s", lastingStores)
	case traits.Shards > 1 || traits.Helpers > 0 || traits.Spread:
		return Output{}, diagnose.Fail(diagnose.OutputRequired, "Set spec.output: several pods need a store that they share, and there is no default store")
	case !in.ReadsLogs:
		return Output{}, diagnose.Fail(diagnose.OutputRequired,
			"Set spec.output: there is no default store, and the manager may not read a result from the pod's log")
	case !traits.NeedsCheckpoints:
		return Output{URI: scratchFolder + "/results", InLog: true}, nil
	}
	// One claim serves all of a resource's runs, so that raising a budget continues a search.
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: children.Meta(r, children.Name(r.GetName(), r.GetUID(), "work")),
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: in.ClaimSize}},
		},
	}
	return Output{URI: "pvc://" + claim.Name, InLog: true, Claim: claim}, nil
}

// Check fails a run whose spec the schema admits, but from which no sound pod can be built.
func Check(r v1alpha1.Resource, in *Installation, policy *v1alpha1.StoredPolicy) error {
	if kinds.Of(r).Spread && !in.ReadsLogs {
		return diagnose.Fail(diagnose.InvalidSettings, "Unset spec.pods: the manager may not read the log in which a run asks for more pods")
	}
	if history := kinds.Of(r).History; history != "" && !outlivesPod(history) {
		return diagnose.Fail(diagnose.InvalidSettings, "spec.history.uri would be lost with the pod; on a cluster it must be %s", lastingStores)
	}
	if batch, ok := r.(*v1alpha1.SimulationBatch); ok && batch.Spec.OptimizeRun != nil {
		// Such a batch writes into that run's folder.
		owner := metav1.GetControllerOf(batch)
		if owner == nil || owner.Kind != "OptimizeRun" || owner.Name != batch.Spec.OptimizeRun.Name {
			return diagnose.Fail(diagnose.InvalidSettings, "spec.optimizeRun is for the manager to set; use designs or sample")
		}
	}
	// A claim's name becomes part of a mount path.
	for _, claim := range slices.Concat(inputClaims(r, policy), outputClaims(r, in.Store(r))) {
		if len(validation.IsDNS1123Subdomain(claim)) > 0 {
			return diagnose.Fail(diagnose.InvalidSettings, "A pvc:// address must start with the name of a claim in this namespace, and %q is not one", claim)
		}
	}
	return nil
}

// inputClaims lists the claims that the pod reads.
func inputClaims(r v1alpha1.Resource, policy *v1alpha1.StoredPolicy) []string {
	var uris []string
	for _, source := range r.Sources() {
		uris = append(uris, source.URI)
	}
	if policy != nil {
		uris = append(uris, policy.URI)
	}
	return claimsOf(uris...)
}

// outputClaims lists the claims that the pod writes results to.
func outputClaims(r v1alpha1.Resource, output string) []string {
	return claimsOf(output, kinds.Of(r).History)
}

func claimsOf(uris ...string) []string {
	var claims []string
	for _, uri := range uris {
		if claim, _, ok := wire.SplitClaim(uri); ok {
			claims = append(claims, claim)
		}
	}
	return claims
}
