package controllers

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/podoutput"
)

// CacheOptions keep the manager small on a large cluster. It sees only its own Jobs and pods, only the
// metadata of ConfigMaps and only the warnings that no status shows, and keeps only the fields it reads.
func (o *Options) CacheOptions() cache.Options {
	ours := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{children.LabelManagedBy: children.Manager})}
	warnings := fields.ParseSelectorOrDie("type=Warning,reportingComponent!=" + children.Manager +
		",reason!=FailedScheduling,reason!=BackOff,reason!=Unhealthy,reason!=Failed")
	options := cache.Options{
		ReaderFailOnMissingInformer: true,
		NewInformer:                 newPagingInformer,
		DefaultTransform:            strip,
		ByObject: map[client.Object]cache.ByObject{
			&batchv1.Job{}:  ours,
			&corev1.Pod{}:   ours,
			&corev1.Event{}: {Field: warnings},
		},
	}
	if o.NamespaceSelector != nil {
		options.ByObject[&corev1.Namespace{}] = cache.ByObject{Label: o.NamespaceSelector}
	}
	if len(o.Namespaces) > 0 {
		options.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range o.Namespaces {
			options.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return options
}

// newPagingInformer strips a list page by page. Where the API server cannot stream one, an informer would
// otherwise fetch it whole, and the annotations of every ConfigMap in the cluster would be in memory at once.
func newPagingInformer(
	source toolscache.ListerWatcher, example runtime.Object, resync time.Duration, indexers toolscache.Indexers,
) toolscache.SharedIndexInformer {
	inner := toolscache.ToListerWatcherWithContext(source)
	return toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		WatchFuncWithContext: inner.WatchWithContext,
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.ResourceVersion = "" // at version 0 the server ignores the page size
			page, err := inner.ListWithContext(ctx, options)
			if err != nil {
				return nil, err
			}
			return page, meta.EachListItem(page, func(item runtime.Object) error {
				_, err := strip(item)
				return err
			})
		},
	}, example, resync, indexers)
}

func strip(object any) (any, error) {
	switch object := object.(type) {
	case *batchv1.Job:
		stripMeta(&object.ObjectMeta)
		object.Spec = batchv1.JobSpec{Suspend: object.Spec.Suspend}
	case *corev1.Pod:
		stripMeta(&object.ObjectMeta)
		object.Spec = corev1.PodSpec{NodeName: object.Spec.NodeName}
		status := object.Status
		object.Status = corev1.PodStatus{
			Phase:                 status.Phase,
			Reason:                status.Reason,
			Message:               status.Message,
			Conditions:            status.Conditions,
			InitContainerStatuses: stripContainers(status.InitContainerStatuses),
			ContainerStatuses:     stripContainers(status.ContainerStatuses),
		}
	case *corev1.Event:
		stripMeta(&object.ObjectMeta)
		about := object.InvolvedObject
		*object = corev1.Event{
			ObjectMeta:     object.ObjectMeta,
			InvolvedObject: corev1.ObjectReference{Kind: about.Kind, Name: about.Name, UID: about.UID},
			Reason:         object.Reason,
			Message:        podoutput.SafeMessage(object.Message),
			LastTimestamp:  object.LastTimestamp,
		}
	case *corev1.Namespace:
		stripMeta(&object.ObjectMeta)
	case *metav1.PartialObjectMetadata:
		stripMeta(&object.ObjectMeta)
	case v1alpha1.Resource:
		// The manager writes only the status, so the server keeps what is dropped here.
		object.SetManagedFields(nil)
		object.SetAnnotations(nil)
	}
	return object, nil
}

func stripMeta(m *metav1.ObjectMeta) {
	m.ManagedFields, m.Finalizers = nil, nil
	if m.Labels[children.LabelManagedBy] != children.Manager {
		m.Labels, m.Annotations, m.OwnerReferences = nil, nil, nil
		return
	}
	m.Labels = children.Pick(m.Labels,
		children.LabelManagedBy, children.LabelKind, children.LabelUID, children.LabelRunHash, children.LabelRole, children.LabelQueue)
	m.Annotations = children.Pick(m.Annotations,
		children.AnnotationName, children.AnnotationDefaults, children.AnnotationResultInLog, batchv1.JobCompletionIndexAnnotation)
}

func stripContainers(containers []corev1.ContainerStatus) []corev1.ContainerStatus {
	for i, container := range containers {
		containers[i] = corev1.ContainerStatus{Name: container.Name, Image: container.Image, ContainerID: container.ContainerID, State: container.State}
	}
	return containers
}
