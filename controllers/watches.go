package controllers

import (
	"context"
	"errors"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
)

// workersPerKind is large because a reconcile mostly waits for the API server.
const workersPerKind = 32

// The cache's indexes.
const (
	indexResourceUID = "resourceUID"
	indexInvolvedUID = "involvedUID"
	indexConfigMaps  = "configMaps"
	indexTrainJob    = "trainJob"
	// indexWantsGPUs lists, under its own name, the unfinished runs that ask for GPUs.
	indexWantsGPUs = "wantsGPUs"
)

func addIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	var errs []error
	for _, child := range []client.Object{&batchv1.Job{}, &corev1.Pod{}, configMapMetadata(), &v1alpha1.SimulationBatch{}} {
		errs = append(errs, indexer.IndexField(ctx, child, indexResourceUID, resourceUID))
	}
	errs = append(errs, indexer.IndexField(ctx, &corev1.Event{}, indexInvolvedUID, func(event client.Object) []string {
		return []string{string(event.(*corev1.Event).InvolvedObject.UID)}
	}))
	for _, kind := range v1alpha1.Kinds() {
		errs = append(errs,
			indexer.IndexField(ctx, kind, indexConfigMaps, sourceConfigMaps),
			indexer.IndexField(ctx, kind, indexWantsGPUs, wantsGPUs),
			indexer.IndexField(ctx, kind, indexTrainJob, namedTrainJob))
	}
	return errors.Join(errs...)
}

func resourceUID(child client.Object) []string {
	if uid := child.GetLabels()[children.LabelUID]; uid != "" {
		return []string{uid}
	}
	return nil
}

func sourceConfigMaps(object client.Object) []string {
	var names []string
	for _, source := range object.(v1alpha1.Resource).Sources() {
		if source.ConfigMap != nil {
			names = append(names, source.ConfigMap.Name)
		}
	}
	return names
}

func wantsGPUs(object client.Object) []string {
	if r := object.(v1alpha1.Resource); r.RunSpec().GPU != nil && !r.RunStatus().State.Finished() {
		return []string{indexWantsGPUs}
	}
	return nil
}

func namedTrainJob(object client.Object) []string {
	if train := v1alpha1.TrainJobOf(object.(v1alpha1.Resource)); train.Name != "" {
		return []string{train.String()}
	}
	return nil
}

// trainingStateChanged passes over a TrainJob's progress, which would wake every run that waits for it.
var trainingStateChanged = predicate.Funcs{UpdateFunc: func(update event.UpdateEvent) bool {
	before, after := update.ObjectOld.(*v1alpha1.TrainJob), update.ObjectNew.(*v1alpha1.TrainJob)
	return before.Generation != after.Generation ||
		before.Status.ObservedGeneration != after.Status.ObservedGeneration ||
		before.Status.State != after.Status.State ||
		before.Status.Attempt.Number != after.Status.Attempt.Number
}}

// watches finds the resources of one kind that a change of another object concerns.
type watches struct {
	api
	kind string
}

func (w watches) build(mgr manager.Manager, gpuAgent bool) *builder.Builder {
	example := v1alpha1.New(w.kind)
	b := builder.ControllerManagedBy(mgr).
		For(example).
		WithOptions(controller.Options{MaxConcurrentReconciles: workersPerKind}).
		Watches(&batchv1.Job{}, handler.EnqueueRequestsFromMapFunc(w.parent)).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(w.parent)).
		Watches(&corev1.Event{}, handler.EnqueueRequestsFromMapFunc(w.warned)).
		Watches(configMapMetadata(), handler.EnqueueRequestsFromMapFunc(w.reading))
	if example.PolicyUse() != nil {
		b.Watches(&v1alpha1.TrainJob{}, handler.EnqueueRequestsFromMapFunc(w.awaiting), builder.WithPredicates(trainingStateChanged))
	}
	if w.selectsNamespaces {
		b.Watches(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(w.within))
	}
	if gpuAgent {
		b.Watches(&v1alpha1.GPUNode{}, handler.EnqueueRequestsFromMapFunc(w.wantingGPUs))
	}
	if _, spreads := example.(*v1alpha1.OptimizeRun); spreads {
		b.Owns(&v1alpha1.SimulationBatch{})
	}
	return b
}

// parent finds the resource that a Job or pod works for.
func (w watches) parent(_ context.Context, child client.Object) []reconcile.Request {
	if !strings.EqualFold(child.GetLabels()[children.LabelKind], w.kind) {
		return nil
	}
	key := client.ObjectKey{Namespace: child.GetNamespace(), Name: child.GetAnnotations()[children.AnnotationName]}
	return []reconcile.Request{{NamespacedName: key}}
}

// warned finds the resource whose Job or pod an event is about.
func (w watches) warned(ctx context.Context, event client.Object) []reconcile.Request {
	about := event.(*corev1.Event).InvolvedObject
	var child client.Object
	switch about.Kind {
	case "Job":
		child = &batchv1.Job{}
	case "Pod":
		child = &corev1.Pod{}
	}
	if child == nil || w.Get(ctx, client.ObjectKey{Namespace: event.GetNamespace(), Name: about.Name}, child) != nil {
		return nil
	}
	return w.parent(ctx, child)
}

// reading finds the resources whose sources name a ConfigMap.
func (w watches) reading(ctx context.Context, configMap client.Object) []reconcile.Request {
	return w.matching(ctx, nil, client.InNamespace(configMap.GetNamespace()), client.MatchingFields{indexConfigMaps: configMap.GetName()})
}

// awaiting finds the runs that wait for a TrainJob, so that a retraining wakes no finished solve.
func (w watches) awaiting(ctx context.Context, train client.Object) []reconcile.Request {
	return w.matching(ctx, lifecycle.NeedsPolicy, client.MatchingFields{indexTrainJob: client.ObjectKeyFromObject(train).String()})
}

func (w watches) within(ctx context.Context, namespace client.Object) []reconcile.Request {
	return w.matching(ctx, nil, client.InNamespace(namespace.GetName()))
}

func (w watches) wantingGPUs(ctx context.Context, _ client.Object) []reconcile.Request {
	return w.matching(ctx, nil, client.MatchingFields{indexWantsGPUs: indexWantsGPUs})
}

// matching lists the resources that the options select and that the filter, if there is one, accepts.
func (w watches) matching(ctx context.Context, filter func(v1alpha1.Resource) bool, options ...client.ListOption) (requests []reconcile.Request) {
	err := w.each(ctx, w.kind, func(r v1alpha1.Resource) {
		if filter == nil || filter(r) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(r)})
		}
	}, options...)
	if err != nil {
		log.FromContext(ctx).Error(err, "The resources that a change concerns could not be listed")
	}
	return requests
}
