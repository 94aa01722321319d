package controllers

import (
	"context"
	"errors"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/throttle"
)

// Scheme holds the types that the manager handles.
func Scheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(corev1.AddToScheme(scheme), batchv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	return scheme
}

// Setup adds a controller for each kind to a manager that was made with [Scheme] and [Options.CacheOptions].
func Setup(ctx context.Context, mgr manager.Manager, options Options) error {
	if err := options.Validate(); err != nil {
		return err
	}
	if err := addIndexes(ctx, mgr.GetFieldIndexer()); err != nil {
		return err
	}
	// Nothing watches LimitRanges: a Job whose pods one refuses keeps sending events.
	if _, err := mgr.GetCache().GetInformer(ctx, &corev1.LimitRange{}); err != nil {
		return err
	}
	api := api{mgr.GetClient(), mgr.GetAPIReader(), options.NamespaceSelector != nil}
	inputs := inputReader{api, lru.New(digestCacheSize)}
	results := resultReader{api: api}
	if options.ReadsLogs {
		results.logs = options.Logs
	}
	budget, burst := throttle.NewBudget(options.ProgressBudget), throttle.NewBurst()
	for _, kind := range v1alpha1.Kinds() {
		rec := &reconciler{
			api:      api,
			kind:     kind.KindName(),
			observer: observer{api, &options, inputs},
			starter:  starter{api, &options.Installation, inputs, burst},
			results:  results,
			recorder: mgr.GetEventRecorder(children.Manager),
			budget:   budget,
			burst:    burst,
		}
		if err := (watches{api, rec.kind}).build(mgr, options.GPUAgent).Complete(rec); err != nil {
			return err
		}
	}
	return mgr.Add(&resourceCollector{api, options.Gauges})
}
