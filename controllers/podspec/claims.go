package podspec

import (
	"maps"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
)

// A new claim usually belongs to root, and only fsGroup lets an unprivileged pod write to it. But fsGroup changes the
// group and mode of every file on every claim that the pod may write to. So a pod with a user's claim gets no fsGroup.
// If it finds a claim empty and closed to it, it says so, and a pod that mounts nothing else takes that claim over.

// writableClaims maps the name of each claim that the pod may write to, to a folder where it is mounted.
func writableClaims(r v1alpha1.Resource, plan *Plan) map[string]string {
	claims := map[string]string{}
	for _, volume := range plan.settings(r).Volumes {
		if volume.Claim != "" && !volume.ReadOnly {
			claims[string(volume.Claim)] = volume.MountPath
		}
	}
	for _, claim := range outputClaims(r, plan.Output.URI) {
		claims[claim] = path.Join(wire.ClaimRoot, claim)
	}
	return claims
}

// fsGroup is nil if it could touch files that are not the run's, unless the user has asked for it.
func fsGroup(r v1alpha1.Resource, plan *Plan) *int64 {
	settings := plan.settings(r)
	if settings.FSGroup != nil {
		return settings.FSGroup
	}
	theirs := writableClaims(r, plan)
	if own := plan.Output.Claim; own != nil {
		delete(theirs, own.Name)
	}
	if len(theirs) > 0 {
		return nil
	}
	return new(settings.User())
}

// claimOwningPod does no work. Mounting the empty claims with fsGroup is what gives them to the run's group.
func claimOwningPod(r v1alpha1.Resource, plan *Plan) corev1.PodTemplateSpec {
	settings := plan.settings(r)
	var volumes volumeSet
	for _, claim := range slices.Sorted(maps.Keys(writableClaims(r, plan))) {
		if slices.Contains(r.RunStatus().Attempt.EmptyClaims, claim) {
			volumes.mount(path.Join(wire.ClaimRoot, claim), false, claimSource(claim))
		}
	}
	container := newContainer(plan, nil, children.SolverContainer, solverProgram, "version")
	container.VolumeMounts = volumes.mounts
	pod := restrictedPod(plan, settings, new(settings.User()))
	pod.Containers = []corev1.Container{container}
	pod.Volumes = volumes.volumes
	place(&pod, settings, nil)
	return corev1.PodTemplateSpec{ObjectMeta: podMeta(r, settings), Spec: pod}
}
