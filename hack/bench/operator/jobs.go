package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
)

const (
	latencyNamespace = "latency"
	burstNamespace   = "burst"
	bareNamespace    = "bare"
	// poolLabel keeps a burst's pods off the real nodes.
	poolLabel = "pool"
	burstSize = 2000
)

// solveJob is as short a run as there is, so that the operator's share of the time is at its largest.
func solveJob(namespace string, number int) *v1alpha1.SolveJob {
	return &v1alpha1.SolveJob{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("solve-", number)},
		Spec:       v1alpha1.SolveJobSpec{Model: v1alpha1.Source{Inline: "Maximize\n x + y\nSubject To\n 2 x + 3 y <= 4\nBinary\n x y\nEnd\n"}},
	}
}

// bareSpec is the spec of a Job that the manager made, without the labels by which it would know it.
func (c *cluster) bareSpec(ctx context.Context) (*batchv1.JobSpec, error) {
	var jobs batchv1.JobList
	if err := c.List(ctx, &jobs, client.InNamespace(latencyNamespace), client.HasLabels{"espalier.dev/uid"}); err != nil {
		return nil, err
	}
	spec := &jobs.Items[0].Spec
	spec.Selector, spec.Template.Labels = nil, nil
	return spec, nil
}

func bareJob(namespace string, number int, spec *batchv1.JobSpec) *batchv1.Job {
	return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("bare-", number)}, Spec: *spec.DeepCopy()}
}

// latency takes turns at a SolveJob and at the same pod in a bare Job. The first pair only warms the caches.
func (c *cluster) latency(ctx context.Context) error {
	if err := c.createNamespace(ctx, latencyNamespace); err != nil {
		return err
	}
	timeOne := func(object client.Object, kind client.ObjectList, finished func(client.Object) bool) (float64, error) {
		// The last pod gets time to go, and the next meets the kubelet's one-second cycle at a random point.
		pause(ctx, 2*time.Second+rand.N(time.Second))
		name := object.GetName()
		return c.timeUntil(ctx, latencyNamespace, kind, func() error { return c.Create(ctx, object) },
			func(seen client.Object) bool { return seen.GetName() == name && finished(seen) })
	}
	var ours, bare []float64
	for i := range 1 + *pairs {
		toReady, err := timeOne(solveJob(latencyNamespace, i), &v1alpha1.SolveJobList{}, func(seen client.Object) bool {
			return seen.(*v1alpha1.SolveJob).Status.State == v1alpha1.StateSucceeded
		})
		if err != nil {
			return err
		}
		spec, err := c.bareSpec(ctx)
		if err != nil {
			return err
		}
		toComplete, err := timeOne(bareJob(latencyNamespace, i, spec), &batchv1.JobList{}, func(seen client.Object) bool {
			return slices.ContainsFunc(seen.(*batchv1.Job).Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobComplete })
		})
		if err != nil {
			return err
		}
		log.Printf("pair %d: %.2f s to Ready, %.2f s to Complete", i, toReady, toComplete)
		ours, bare = append(ours, toReady), append(bare, toComplete)
	}
	compare(fmt.Sprintf("From apply to Ready, median of %d", *pairs), bench.Median(ours[1:]), bench.Median(bare[1:]), 1.2)
	return nil
}

func compare(what string, ours, bare, allowed float64) {
	bench.Row(what, fmt.Sprintf("%.2f s (%.2fx)", ours, ours/bare), fmt.Sprintf("%.2f s", bare), fmt.Sprintf("at most %gx", allowed), bench.Verdict(ours <= allowed*bare))
}

func (c *cluster) idleWrites(ctx context.Context) error {
	const window = 10 * time.Second
	writes, err := c.writesDuring(ctx, window)
	if err == nil {
		bench.Row(fmt.Sprintf("Writes in %v with %d finished", window, 1+*pairs), writes, "", "none", bench.Verdict(writes == 0))
	}
	return err
}

// burst times many bare Jobs, and then as many SolveJobs. The pods of both are created, and find no node.
func (c *cluster) burst(ctx context.Context) error {
	count := scaled(burstSize)
	spec, err := c.bareSpec(ctx)
	if err != nil {
		return err
	}
	spec.Template.Spec.NodeSelector = map[string]string{poolLabel: "none"}
	bare, err := c.timeBurst(ctx, bareNamespace, count, func(i int) client.Object { return bareJob(bareNamespace, i, spec) })
	if err != nil {
		return err
	}
	ours, err := c.timeBurst(ctx, burstNamespace, count, func(i int) client.Object {
		job := solveJob(burstNamespace, i)
		job.Spec.Pod = &v1alpha1.PodSettings{NodeSelector: map[string]string{poolLabel: standIn}}
		return job
	})
	if err != nil {
		return err
	}
	compare(fmt.Sprintf("Until %d Jobs exist", count), ours, bare, 2.5)
	// Their statuses trail the Jobs.
	if err := c.awaitMetric(ctx, `espalier_stalled_runs`, count); err != nil {
		return err
	}
	return c.reportMemory(ctx, fmt.Sprintf("Peak memory with %d resources", count), memoryTarget)
}

// timeBurst returns the time until every Job exists, but only once the scheduler has been through their pods.
func (c *cluster) timeBurst(ctx context.Context, namespace string, count int, object func(int) client.Object) (float64, error) {
	if err := c.createNamespace(ctx, namespace); err != nil {
		return 0, err
	}
	jobs := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "batch/v1", Kind: "JobList"}}
	seen := map[string]bool{}
	seconds, err := c.timeUntil(ctx, namespace, jobs,
		func() error { return inParallel(count, func(i int) error { return c.Create(ctx, object(i)) }) },
		func(job client.Object) bool { seen[job.GetName()] = true; return len(seen) == count })
	if err != nil {
		return 0, err
	}
	log.Printf("%d Jobs in %s after %.1f s", count, namespace, seconds)
	return seconds, poll(ctx, func() (bool, error) {
		var pods corev1.PodList
		err := c.List(ctx, &pods, client.InNamespace(namespace), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		unjudged := func(pod corev1.Pod) bool { return len(pod.Status.Conditions) == 0 }
		return len(pods.Items) == count && !slices.ContainsFunc(pods.Items, unjudged), err
	})
}
