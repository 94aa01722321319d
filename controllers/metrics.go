package controllers

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
)

var (
	jobsCreated  = counter("espalier_jobs_created_total", "Jobs created.", "kind")
	runsFinished = counter("espalier_runs_finished_total", "Runs that succeeded or failed.", "kind", "state")
	statusWrites = counter("espalier_status_writes_total", "Requests to update a status.", "kind")
	logReads     = counter("espalier_log_reads_total", "Reads of a work pod's log.", "outcome")
	runDuration  = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "espalier_run_duration_seconds",
		Help:    "Time from the start of a run to its end, waiting included.",
		Buckets: prometheus.ExponentialBuckets(1, 3, 12),
	}, []string{"kind"})

	resourcesGauge = prometheus.NewDesc("espalier_resources", "Resources in each state.", []string{"kind", "namespace", "state"}, nil)
	stalledGauge   = prometheus.NewDesc("espalier_stalled_runs", "Pending runs that may need a person.", []string{"kind", "namespace", "reason"}, nil)
	speedUpGauge   = prometheus.NewDesc("espalier_policy_speedup", "Speed-up of a TrainJob's policy in service.", []string{"namespace", "name"}, nil)
)

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

// resourceCollector counts the cached resources at each scrape, so a deleted one leaves no series behind.
type resourceCollector struct {
	api      api
	registry prometheus.Registerer
}

// Start runs on the leader only, so that a sum over replicas counts nothing twice.
func (c *resourceCollector) Start(ctx context.Context) error {
	// A series that first appears at 1 shows no increase, and would not fire an alert.
	for _, kind := range v1alpha1.Kinds() {
		runsFinished.WithLabelValues(kind.KindName(), string(v1alpha1.StateSucceeded))
		runsFinished.WithLabelValues(kind.KindName(), string(v1alpha1.StateFailed))
	}
	if err := c.registry.Register(c); err != nil {
		return err
	}
	<-ctx.Done()
	c.registry.Unregister(c)
	return nil
}

// Describe implements [prometheus.Collector].
func (*resourceCollector) Describe(out chan<- *prometheus.Desc) {
	out <- resourcesGauge
	out <- stalledGauge
	out <- speedUpGauge
}

// Collect implements [prometheus.Collector].
func (c *resourceCollector) Collect(out chan<- prometheus.Metric) {
	type series struct {
		gauge            *prometheus.Desc
		namespace, value string
	}
	for _, kind := range v1alpha1.Kinds() {
		counts := map[series]float64{}
		err := c.api.each(context.Background(), kind.KindName(), func(resource v1alpha1.Resource) {
			state := resource.RunStatus().State
			if state == "" {
				state = v1alpha1.StatePending
			}
			counts[series{resourcesGauge, resource.GetNamespace(), string(state)}]++
			if diagnose.Stalled(resource) {
				counts[series{stalledGauge, resource.GetNamespace(), diagnose.CauseOf(resource).Reason}]++
			}
			if train, ok := resource.(*v1alpha1.TrainJob); ok && len(train.Status.History) > 0 && train.Status.History[0].SpeedUp != nil {
				out <- prometheus.MustNewConstMetric(speedUpGauge, prometheus.GaugeValue, *train.Status.History[0].SpeedUp, train.Namespace, train.Name)
			}
		})
		if err != nil {
			out <- prometheus.NewInvalidMetric(resourcesGauge, err)
		}
		for s, count := range counts {
			out <- prometheus.MustNewConstMetric(s.gauge, prometheus.GaugeValue, count, kind.KindName(), s.namespace, s.value)
		}
	}
}
