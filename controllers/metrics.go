package controllers

import (
	"cmp"
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
)

var (
	jobsCreated  = counter("espalier_jobs_created_total", "Jobs created.", "kind", "namespace")
	runsFinished = counter("espalier_runs_finished_total", "Runs that succeeded or failed.", "kind", "namespace", "state")
	statusWrites = counter("espalier_status_writes_total", "Requests to update a status.", "kind", "namespace")
	logReads     = counter("espalier_log_reads_total", "Reads of a work pod's log.", "namespace", "outcome")
	runDuration  = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "espalier_run_duration_seconds",
		Help:    "Time from the start of a run to its end, waiting included.",
		Buckets: prometheus.ExponentialBuckets(1, 3, 12),
	}, []string{"kind", "namespace"})

	leaderGauge    = gauge("espalier_leader", "1 for the manager that is at work.")
	resourcesGauge = gauge("espalier_resources", "Resources in each state.", "kind", "namespace", "state")
	stalledGauge   = gauge("espalier_stalled_runs", "Pending runs that may need a person.", "kind", "namespace", "reason")
	backlogGauge   = gauge("espalier_backlog_runs", "Pending runs that only wait their turn.", "kind", "namespace", "reason")
	speedUpGauge   = gauge("espalier_policy_speedup", "Speed-up of a TrainJob's policy in service.", "namespace", "name")
	slowdownGauge  = gauge("espalier_solve_slowdown", "Time of a SolveJob's recent solves over that which its policy promised.", "namespace", "name")
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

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
	if err := c.registry.Register(c); err != nil {
		return err
	}
	<-ctx.Done()
	c.registry.Unregister(c)
	return nil
}

// Describe implements [prometheus.Collector].
func (*resourceCollector) Describe(out chan<- *prometheus.Desc) {
	for _, gauge := range []*prometheus.Desc{leaderGauge, resourcesGauge, stalledGauge, backlogGauge, speedUpGauge, slowdownGauge} {
		out <- gauge
	}
}

// Collect implements [prometheus.Collector].
func (c *resourceCollector) Collect(out chan<- prometheus.Metric) {
	ctx := context.Background()
	out <- prometheus.MustNewConstMetric(leaderGauge, prometheus.GaugeValue, 1)
	for _, kind := range v1alpha1.Kinds() {
		counts := map[series]float64{}
		err := c.api.each(ctx, kind.KindName(), func(r v1alpha1.Resource) {
			if !c.api.serves(ctx, r.GetNamespace()) {
				return
			}
			for _, s := range countedIn(r) {
				counts[s]++
			}
			if gauge, value := ownGauge(r); value > 0 {
				out <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, value, r.GetNamespace(), r.GetName())
			}
		})
		if err != nil {
			out <- prometheus.NewInvalidMetric(resourcesGauge, err)
		}
		for s, count := range counts {
			out <- prometheus.MustNewConstMetric(s.gauge, prometheus.GaugeValue, count, kind.KindName(), s.namespace, s.label)
		}
	}
}

// series is one count within a kind. Its label is a state or a reason.
type series struct {
	gauge            *prometheus.Desc
	namespace, label string
}

func countedIn(r v1alpha1.Resource) []series {
	all := []series{{resourcesGauge, r.GetNamespace(), string(cmp.Or(r.RunStatus().State, v1alpha1.StatePending))}}
	switch reason := diagnose.CauseOf(r).Reason; {
	case diagnose.Stalled(r):
		return append(all, series{stalledGauge, r.GetNamespace(), reason})
	case diagnose.Backlogged(r):
		return append(all, series{backlogGauge, r.GetNamespace(), reason})
	}
	return all
}

// ownGauge is the figure that a resource exports under its name. The value is 0 if it has none.
func ownGauge(r v1alpha1.Resource) (*prometheus.Desc, float64) {
	switch r := r.(type) {
	case *v1alpha1.TrainJob:
		if history := r.Status.History; len(history) > 0 && history[0].SpeedUp != nil {
			return speedUpGauge, *history[0].SpeedUp
		}
	case *v1alpha1.SolveJob:
		return slowdownGauge, lifecycle.Slowdown(r)
	}
	return nil, 0
}
