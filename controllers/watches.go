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
	indexAwaits      = "awaitedTrainJob"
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
			indexer.IndexField(ctx, kind, indexAwaits, awaitedTrainJob))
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

// awaitedTrainJob is empty once the run has its policy, so that a retraining wakes no finished solve.
func awaitedTrainJob(object client.Object) []string {
	if r := object.(v1alpha1.Resource); lifecycle.NeedsPolicy(r) {
		return []string{r.PolicyUse().PolicyRef.Name}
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
		Watches(configMapMetadata(), handler.EnqueueRequestsFromMapFunc(w.naming(indexConfigMaps)))
	if example.PolicyUse() != nil {
		b.Watches(&v1alpha1.TrainJob{}, handler.EnqueueRequestsFromMapFunc(w.naming(indexAwaits)), builder.WithPredicates(trainingStateChanged))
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

// naming finds the resources that the index lists under an object's name.
func (w watches) naming(index string) handler.MapFunc {
	return func(ctx context.Context, named client.Object) []reconcile.Request {
		return w.matching(ctx, client.InNamespace(named.GetNamespace()), client.MatchingFields{index: named.GetName()})
	}
}

func (w watches) wantingGPUs(ctx context.Context, _ client.Object) []reconcile.Request {
	return w.matching(ctx, client.MatchingFields{indexWantsGPUs: indexWantsGPUs})
}

func (w watches) matching(ctx context.Context, options ...client.ListOption) (requests []reconcile.Request) {
	err := w.each(ctx, w.kind, func(r v1alpha1.Resource) {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(r)})
	}, options...)
	if err != nil {
		log.FromContext(ctx).Error(err, "The resources that a change concerns could not be listed")
	}
	return requests
}
