// Package children names and labels the objects that the manager creates for a resource.
package children

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// The labels of a child. A resource's own are not copied, except Kueue's, or a GitOps tool would take
// the children for its own and prune them.
const (
	LabelManagedBy = "app.kubernetes.io/managed-by"
	LabelKind      = "espalier.dev/kind"
	LabelName      = "espalier.dev/name"
	LabelUID       = "espalier.dev/uid"
	LabelRunHash   = "espalier.dev/run-hash"
	LabelRole      = "espalier.dev/role"
	LabelQueue     = "kueue.x-k8s.io/queue-name"
	labelPriority  = "kueue.x-k8s.io/priority-class"
)

// Manager is the value of [LabelManagedBy].
const Manager = "espalier"

// The values of [LabelRole].
const (
	RoleSnapshot  = "snapshot"
	RoleIncumbent = "incumbent"
	RoleHelpers   = "helpers"
	RoleResult    = "result"
)

// The annotations of a Job or pod.
const (
	// AnnotationName is the resource's whole name, which may not fit a label.
	AnnotationName = "espalier.dev/name"
	AnnotationTask = "espalier.dev/task"
	// AnnotationDefaults is a digest of what the installation and the namespace contributed to a Job.
	AnnotationDefaults    = "espalier.dev/defaults"
	AnnotationResultInLog = "espalier.dev/result-in-log"
)

// The containers of a work pod.
const (
	SolverContainer  = "solver"
	InstallContainer = "install"
)

// maxStemLength leaves room, within 63 characters, for the digest, a pod's index and its random suffix.
const maxStemLength = 38

// Digest is a short, stable name for some values.
func Digest(values ...any) string {
	text, err := json.Marshal(values)
	if err != nil {
		panic(fmt.Sprintf("API values are always JSON: %v", err))
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))[:12]
}

// DigestFiles gives the SHA-256 of each file.
func DigestFiles(files map[string][]byte) map[string]string {
	sums := make(map[string]string, len(files))
	for name, data := range files {
		sums[name] = fmt.Sprintf("%x", sha256.Sum256(data))
	}
	return sums
}

// Name is a DNS label that starts like the parent's name, and differs wherever that name or the values do.
func Name(parent string, values ...any) string {
	stem := strings.ReplaceAll(parent[:min(len(parent), maxStemLength)], ".", "-")
	return strings.TrimRight(stem, "-") + "-" + Digest(parent, values)
}

// JobName follows from the status, so creating the same attempt twice is harmless.
func JobName(r v1alpha1.Resource) string {
	status := r.RunStatus()
	return Name(r.GetName(), r.GetUID(), status.RunHash, status.Attempt.PodHash, status.Attempt.Number)
}

// HelpersName is that of the Job whose pods help the attempt's own.
func HelpersName(r v1alpha1.Resource) string { return Name(r.GetName(), JobName(r), RoleHelpers) }

// IncumbentName is that of the ConfigMap which keeps a solve's best solution between pods, when there is no store.
func IncumbentName(r v1alpha1.Resource) string { return Name(r.GetName(), r.GetUID(), RoleIncumbent) }

// Labels are those of every child of the present run.
func Labels(r v1alpha1.Resource) map[string]string {
	name := r.GetName()
	if len(name) > validation.LabelValueMaxLength {
		name = Name(name)
	}
	return map[string]string{
		LabelManagedBy: Manager,
		LabelKind:      strings.ToLower(r.KindName()),
		LabelName:      name,
		LabelUID:       string(r.GetUID()),
		LabelRunHash:   r.RunStatus().RunHash,
	}
}

// Meta is the metadata of an object that is deleted with the resource.
func Meta(r v1alpha1.Resource, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:      name,
		Namespace: r.GetNamespace(),
		Labels:    Labels(r),
		OwnerReferences: []metav1.OwnerReference{{
			APIVersion: v1alpha1.GroupVersion.String(),
			Kind:       r.KindName(),
			Name:       r.GetName(),
			UID:        r.GetUID(),
			Controller: new(true),
		}},
	}
}

// QueueLabels are the resource's labels that Kueue reads from a Job.
func QueueLabels(r v1alpha1.Resource) map[string]string {
	return Pick(r.GetLabels(), LabelQueue, labelPriority)
}

// Pick copies the entries that have one of the keys.
func Pick(from map[string]string, keys ...string) map[string]string {
	picked := map[string]string{}
	for _, key := range keys {
		if value, set := from[key]; set {
			picked[key] = value
		}
	}
	return picked
}
