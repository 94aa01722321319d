package podspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/kinds"
	"github.com/espalier-ops/espalier/controllers/placement"
)

const (
	solverProgram = "/espalier/bin/solvercore"
	staticProgram = "/espalier/static/solvercore"
	// toolsFolder is where an evaluator's image finds the static program and the CA certificates.
	toolsFolder = "/espalier/tools"

	// GraceSeconds is the time that a pod has to store its work when it is told to stop.
	GraceSeconds = 60
)

// workPod runs the shards that are listed, or all the work if none is.
func workPod(r v1alpha1.Resource, plan *Plan, shards []int32) corev1.PodTemplateSpec {
	settings := plan.settings(r)
	volumes := workVolumes(r, plan)
	solver := newContainer(plan, settings.Resources, children.SolverContainer, solverProgram, "work", wire.TaskFile)
	solver.VolumeMounts = volumes.mounts
	solver.Env = environment(r, settings, solver.Resources, shards)
	solver.EnvFrom = storeCredentials(r.RunSpec(), plan.Installation)

	pod := restrictedPod(plan, settings, fsGroup(r, plan))
	pod.Volumes = volumes.volumes
	if image := kinds.Of(r).EvaluatorImage; image != "" {
		install := newContainer(plan, settings.Resources, children.InstallContainer, staticProgram, "install", toolsFolder)
		install.VolumeMounts = []corev1.VolumeMount{{Name: toolsVolume, MountPath: toolsFolder}}
		install.Env = []corev1.EnvVar{noGPUs}
		pod.InitContainers = []corev1.Container{install}
		solver.Image = image
		solver.ImagePullPolicy = ""
		solver.Command[0] = toolsFolder + "/solvercore"
	}
	pod.Containers = []corev1.Container{solver}
	place(&pod, settings, plan.GPUs)

	metadata := podMeta(r, settings)
	if plan.Task != "" {
		metadata.Annotations[children.AnnotationTask] = plan.Task
	}
	if plan.Output.InLog {
		metadata.Annotations[children.AnnotationResultInLog] = "true"
	}
	return corev1.PodTemplateSpec{ObjectMeta: metadata, Spec: pod}
}

// restrictedPod passes restricted Pod Security and holds no API token.
func restrictedPod(plan *Plan, settings *v1alpha1.PodSettings, fsGroup *int64) corev1.PodSpec {
	pod := corev1.PodSpec{
		RestartPolicy:                 corev1.RestartPolicyNever,
		AutomountServiceAccountToken:  new(false),
		EnableServiceLinks:            new(false),
		TerminationGracePeriodSeconds: new(int64(GraceSeconds)),
		ServiceAccountName:            string(settings.ServiceAccountName),
		ImagePullSecrets:              slices.Clone(settings.ImagePullSecrets),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:        new(true),
			RunAsUser:           new(settings.User()),
			RunAsGroup:          new(settings.User()),
			SupplementalGroups:  settings.SupplementalGroups,
			FSGroup:             fsGroup,
			FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
			SeccompProfile:      &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
	for _, name := range plan.ImagePullSecrets {
		if secret := (corev1.LocalObjectReference{Name: name}); !slices.Contains(pod.ImagePullSecrets, secret) {
			pod.ImagePullSecrets = append(pod.ImagePullSecrets, secret)
		}
	}
	return pod
}

func podMeta(r v1alpha1.Resource, settings *v1alpha1.PodSettings) metav1.ObjectMeta {
	metadata := metav1.ObjectMeta{Labels: merged(settings.Labels, children.Labels(r)), Annotations: merged(settings.Annotations)}
	metadata.Annotations[children.AnnotationName] = r.GetName()
	metadata.Annotations["kubectl.kubernetes.io/default-container"] = children.SolverContainer
	return metadata
}

// place sets all that decides which node the pod gets.
func place(pod *corev1.PodSpec, settings *v1alpha1.PodSettings, gpus *placement.Plan) {
	pod.NodeSelector = settings.NodeSelector
	pod.Tolerations = settings.Tolerations
	pod.PriorityClassName = string(settings.PriorityClassName)
	if settings.NodeAffinity != nil {
		pod.Affinity = &corev1.Affinity{NodeAffinity: settings.NodeAffinity}
	}
	if settings.RuntimeClassName != "" {
		pod.RuntimeClassName = new(string(settings.RuntimeClassName))
	}
	if gpus != nil {
		gpus.Apply(pod)
	}
	if solver := &pod.Containers[0]; !asksForGPU(solver.Resources) {
		solver.Env = append(solver.Env, noGPUs)
	}
}

// noGPUs overrides the setting with which a CUDA image would see every card on its node.
var noGPUs = corev1.EnvVar{Name: "NVIDIA_VISIBLE_DEVICES", Value: "void"}

func asksForGPU(resources corev1.ResourceRequirements) bool {
	for name, amount := range resources.Limits {
		if strings.HasPrefix(string(name), "nvidia.com/") && !amount.IsZero() {
			return true
		}
	}
	return false
}

func newContainer(plan *Plan, resources *v1alpha1.Resources, name string, command ...string) corev1.Container {
	return corev1.Container{
		Name:                   name,
		Image:                  plan.Image,
		ImagePullPolicy:        plan.ImagePullPolicy,
		Command:                command,
		Resources:              containerResources(resources, plan.LimitRanges),
		TerminationMessagePath: wire.TerminationFile,
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

// environment lets the user's variables replace the defaults.
func environment(r v1alpha1.Resource, settings *v1alpha1.PodSettings, resources corev1.ResourceRequirements, shards []int32) []corev1.EnvVar {
	env := []corev1.EnvVar{{Name: "HOME", Value: scratchFolder}, threads(resources)}
	set := func(name, value string) { env = append(env, corev1.EnvVar{Name: name, Value: value}) }
	traits := kinds.Of(r)
	count := max(traits.Shards, traits.Helpers+1)
	if len(shards) > 0 {
		set(wire.ShardsEnv, fmt.Sprint(count))
	}
	if len(shards) > 0 && len(shards) < int(count) {
		set(wire.ShardListEnv, wire.ShardList(shards))
	}
	if traits.Spread {
		set(wire.SpreadEnv, "1")
	}
	if traits.EvaluatorImage != "" {
		set("SSL_CERT_FILE", toolsFolder+"/ca-certificates.crt")
	}
	for _, variable := range settings.Env {
		env = slices.DeleteFunc(env, func(v corev1.EnvVar) bool { return v.Name == variable.Name })
		converted := corev1.EnvVar{Name: variable.Name, Value: variable.Value}
		if from := variable.ValueFrom; from != nil {
			converted.ValueFrom = &corev1.EnvVarSource{SecretKeyRef: from.SecretKeyRef, ConfigMapKeyRef: from.ConfigMapKeyRef}
		}
		env = append(env, converted)
	}
	return env
}

// storeCredentials refers to a Secret, which only the kubelet reads. A run with an output of its own
// may still need the default store for a policy, but must start in a namespace that has no Secret for it.
func storeCredentials(spec *v1alpha1.RunSpec, in *Installation) []corev1.EnvFromSource {
	name := cmp.Or(string(spec.StoreSecret), in.DefaultStoreSecret)
	if name == "" {
		return nil
	}
	required := spec.StoreSecret != "" || spec.Output == nil && in.DefaultStore != ""
	return []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: name},
		Optional:             new(!required),
	}}}
}
