package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
	"github.com/espalier-ops/espalier/controllers/throttle"
)

// reconciler drives the resources of one kind.
type reconciler struct {
	api
	kind     string
	observer observer
	starter  starter
	results  resultReader
	recorder events.EventRecorder
	budget   *throttle.Budget
	burst    *throttle.Burst
	pacers   sync.Map // client.ObjectKey to *pacer
}

// Reconcile decides in memory, stores the status at most once, and only then announces it and deletes
// what it no longer needs.
func (rec *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	r := v1alpha1.New(rec.kind)
	if err := rec.Get(ctx, request.NamespacedName, r); err != nil || r.GetDeletionTimestamp() != nil || !rec.serves(ctx, request.Namespace) {
		rec.pacers.Delete(request.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	pace := rec.pacerOf(r)
	if olderVersion(r.GetResourceVersion(), pace.written) {
		return reconcile.Result{}, nil // the watch has yet to bring our own write, and will call again
	}
	seen, err := rec.observer.observe(ctx, r)
	if err != nil {
		return reconcile.Result{}, err
	}
	before := r.DeepCopyObject().(v1alpha1.Resource)
	pace.begin(seen.Now)
	if err := rec.advance(ctx, r, seen, pace); err != nil {
		return reconcile.Result{}, err
	}
	pace.wakeAt(lifecycle.NextWake(r, &seen.Observed))
	stopping := lifecycle.EndangeredPod(before, r, &seen.Observed)
	rescue := stopping != nil && stopping.UID != pace.incumbentSaved && rec.results.logs != nil
	if rescue {
		rec.results.saveIncumbent(ctx, r, stopping, incumbentTail)
	}

	if !equality.Semantic.DeepEqual(before, r) {
		if !pace.admitWrite(before, r) {
			return pace.result(), nil
		}
		if err := rec.store(ctx, before, r); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			return reconcile.Result{}, nil // the watch will bring the newer version
		} else if err != nil {
			return reconcile.Result{}, fmt.Errorf("store the status: %w", err)
		}
		pace.written = r.GetResourceVersion()
		announce(rec.recorder, before, r, seen.Now)
	}
	if err := rec.follow(ctx, r, seen, pace); err != nil {
		return reconcile.Result{}, err
	}
	if rescue && diagnose.Working(stopping) {
		rec.results.saveIncumbent(ctx, r, stopping, incumbentTail.toTheEnd()) // it prints a last solution as it stops
	}
	if rescue {
		pace.incumbentSaved = stopping.UID
	}
	return pace.result(), nil
}

func (rec *reconciler) pacerOf(r v1alpha1.Resource) *pacer {
	key := client.ObjectKeyFromObject(r)
	if known, ok := rec.pacers.Load(key); ok && known.(*pacer).uid == r.GetUID() {
		return known.(*pacer)
	}
	fresh := &pacer{uid: r.GetUID(), budget: rec.budget, burst: rec.burst}
	rec.pacers.Store(key, fresh)
	return fresh
}

// advance changes the status in memory. It may create objects, but deletes none.
func (rec *reconciler) advance(ctx context.Context, r v1alpha1.Resource, seen *observation, pace *pacer) error {
	step := lifecycle.Decide(r, &seen.Observed)
	err := rec.take(ctx, step, r, seen, pace)
	refusal, refused := errors.AsType[*diagnose.StatusError](err)
	switch {
	case refused && step.Action == lifecycle.ReadResult && lifecycle.SettingsChanged(r):
		lifecycle.Restart(r) // an edit gets through even if the result cannot be read
	case refused:
		lifecycle.SetState(r, refusal.State, refusal.Cause)
		pace.refused(r)
	case err != nil:
		return err
	}
	lifecycle.Settle(r, seen.Now)
	return nil
}

// take makes the request that a decision calls for.
func (rec *reconciler) take(ctx context.Context, step lifecycle.Step, r v1alpha1.Resource, seen *observation, pace *pacer) error {
	switch step.Action {
	case lifecycle.ReadTrainJob:
		return rec.starter.pinPolicy(ctx, r, seen)
	case lifecycle.CreateJob:
		if pace.admitRequest(r) {
			return rec.starter.createJob(ctx, r, seen)
		}
	case lifecycle.ReadResult:
		if pace.admitRequest(r) {
			return rec.results.readResult(ctx, r, step.Pod, seen.Now)
		}
	case lifecycle.ReadProgress:
		if rec.results.logs != nil && pace.admit(&pace.progress, progressInterval) {
			rec.results.readProgress(ctx, r, step.Pod)
		}
	}
	return nil
}

func (rec *reconciler) store(ctx context.Context, before, r v1alpha1.Resource) error {
	statusWrites.WithLabelValues(rec.kind, r.GetNamespace()).Inc()
	err := rec.Status().Update(ctx, r)
	if !apierrors.IsInvalid(err) {
		return err
	}
	// Only the report can break the schema, and a pod must not be able to wedge its resource.
	lifecycle.ClearReport(r)
	if equality.Semantic.DeepEqual(before, r) {
		return nil
	}
	return rec.Status().Update(ctx, r)
}

// follow brings the resource's children in line with its stored status.
func (rec *reconciler) follow(ctx context.Context, r v1alpha1.Resource, seen *observation, pace *pacer) error {
	var errs []error
	for _, job := range lifecycle.SpentJobs(r, &seen.Observed) {
		errs = append(errs, rec.deleteChild(ctx, r, job))
	}
	errs = append(errs, deleteSpentConfigMaps(ctx, rec.api, r))
	if lifecycle.NeedsHelpers(r, &seen.Observed) && pace.admitHelpers(children.HelpersName(r)) {
		err := rec.starter.createHelpers(ctx, r, seen)
		if refusal, refused := errors.AsType[*diagnose.StatusError](err); refused {
			recordEvent(rec.recorder, r, true, refusal.Cause) // the leader works on alone
		} else {
			errs = append(errs, err)
		}
	}
	if run, ok := r.(*v1alpha1.OptimizeRun); ok {
		errs = append(errs, pace.batches.keepOne(ctx, rec.api, rec.recorder, run, seen.Now))
	}
	return errors.Join(errs...)
}

func deleteSpentConfigMaps(ctx context.Context, api api, r v1alpha1.Resource) error {
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMapList"}}
	if err := api.listChildren(ctx, r, list); err != nil || len(list.Items) == 0 {
		return err
	}
	inUse, err := api.policiesInUse(ctx, r)
	if err != nil {
		return err
	}
	var errs []error
	for _, name := range slices.Concat(lifecycle.SpentConfigMaps(r, list.Items), lifecycle.SurplusResults(r, list.Items, inUse)) {
		configMap := configMapMetadata()
		configMap.ObjectMeta = metav1.ObjectMeta{Namespace: r.GetNamespace(), Name: name}
		errs = append(errs, client.IgnoreNotFound(api.Delete(ctx, configMap)))
	}
	return errors.Join(errs...)
}
