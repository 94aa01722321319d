package podspec

import (
	"fmt"
	"maps"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/kinds"
)

const (
	scratchFolder = "/tmp"
	toolsVolume   = "tools"
)

// volumeSet is a pod's volumes and the work container's mounts of them.
type volumeSet struct {
	volumes []corev1.Volume
	mounts  []corev1.VolumeMount
}

func workVolumes(r v1alpha1.Resource, plan *Plan) *volumeSet {
	set := &volumeSet{}
	for _, volume := range plan.settings(r).Volumes {
		set.mount(volume.MountPath, volume.ReadOnly, volumeSource(volume))
	}
	set.mount(scratchFolder, false, emptyDir())
	set.mount(path.Dir(wire.TaskFile), true, taskSource(plan))
	for _, name := range slices.Sorted(maps.Keys(plan.ConfigMaps)) {
		set.mount(path.Join(wire.ConfigMapRoot, name), true, configMapSource(plan.ConfigMaps[name]))
	}
	for _, name := range optionalConfigMaps(r, plan) {
		source := configMapSource(name)
		source.ConfigMap.Optional = new(true)
		set.mount(path.Join(wire.ConfigMapRoot, name), true, source)
	}
	for _, claim := range outputClaims(r, plan.Output.URI) {
		set.mount(path.Join(wire.ClaimRoot, claim), false, claimSource(claim))
	}
	for _, claim := range inputClaims(r, plan.Policy) {
		set.mount(path.Join(wire.ClaimRoot, claim), true, claimSource(claim))
	}
	if kinds.Of(r).EvaluatorImage != "" {
		set.volumes = append(set.volumes, corev1.Volume{Name: toolsVolume, VolumeSource: emptyDir()})
		set.mounts = append(set.mounts, corev1.VolumeMount{Name: toolsVolume, MountPath: toolsFolder, ReadOnly: true})
	}
	return set
}

// optionalConfigMaps only make a run faster, so its pod must start even if they do not exist.
func optionalConfigMaps(r v1alpha1.Resource, plan *Plan) []string {
	var names []string
	if plan.Policy != nil && plan.Policy.ConfigMap != "" {
		names = append(names, plan.Policy.ConfigMap)
	}
	if source := incumbent(r); source != nil {
		names = append(names, source.ConfigMap.Name)
	}
	if artifacts := lastGood(r, plan); artifacts != nil {
		names = append(names, artifacts.ConfigMap)
	}
	return names
}

// lastGood is the last result of a solve whose output does not outlive the pod. It is nil for any other run.
func lastGood(r v1alpha1.Resource, plan *Plan) *v1alpha1.Artifacts {
	solve, ok := r.(*v1alpha1.SolveJob)
	if !ok || outlivesPod(plan.Output.URI) || solve.Status.LastGood == nil || solve.Status.LastGood.ConfigMap == "" {
		return nil
	}
	return &solve.Status.LastGood.Artifacts
}

// incumbent is where a solve with no store finds what its earlier pods found. It is nil for any other run.
func incumbent(r v1alpha1.Resource) *v1alpha1.Source {
	solve, ok := r.(*v1alpha1.SolveJob)
	if !ok || solve.Status.IncumbentConfigMap == "" {
		return nil
	}
	return &v1alpha1.Source{ConfigMap: &v1alpha1.ConfigMapSource{Name: solve.Status.IncumbentConfigMap, Key: wire.IncumbentFile}}
}

func emptyDir() corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
}

// mount does nothing if the folder is taken. A claim gets one volume however often it is mounted,
// since a kubelet never starts a pod that lists one twice.
func (s *volumeSet) mount(folder string, readOnly bool, source corev1.VolumeSource) {
	if slices.ContainsFunc(s.mounts, func(m corev1.VolumeMount) bool { return m.MountPath == folder }) {
		return
	}
	claim := source.PersistentVolumeClaim
	i := slices.IndexFunc(s.volumes, func(v corev1.Volume) bool {
		return claim != nil && v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.ClaimName
	})
	if i < 0 {
		i = len(s.volumes)
		s.volumes = append(s.volumes, corev1.Volume{Name: fmt.Sprint("volume-", i), VolumeSource: source})
	}
	if claim := s.volumes[i].PersistentVolumeClaim; claim != nil {
		claim.ReadOnly = claim.ReadOnly && readOnly
	}
	s.mounts = append(s.mounts, corev1.VolumeMount{Name: s.volumes[i].Name, MountPath: folder, ReadOnly: readOnly})
}

func volumeSource(volume v1alpha1.Volume) corev1.VolumeSource {
	switch {
	case volume.Claim != "":
		return claimSource(string(volume.Claim))
	case volume.ConfigMap != "":
		return configMapSource(string(volume.ConfigMap))
	case volume.Secret != "":
		return corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: string(volume.Secret)}}
	}
	source := emptyDir()
	source.EmptyDir.Medium = volume.EmptyDir.Medium
	if limit := volume.EmptyDir.SizeLimit; limit != nil {
		source.EmptyDir.SizeLimit = &limit.Quantity
	}
	return source
}

func taskSource(plan *Plan) corev1.VolumeSource {
	if plan.TaskConfigMap != "" {
		return configMapSource(plan.TaskConfigMap)
	}
	return corev1.VolumeSource{DownwardAPI: &corev1.DownwardAPIVolumeSource{Items: []corev1.DownwardAPIVolumeFile{{
		Path:     path.Base(wire.TaskFile),
		FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + children.AnnotationTask + "']"},
	}}}}
}

func configMapSource(name string) corev1.VolumeSource {
	return corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}}
}

// claimSource is read-only until a mount needs more, or the kubelet would give the user's files to the pod's group.
func claimSource(name string) corev1.VolumeSource {
	return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name, ReadOnly: true}}
}
