package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
)

const (
	// standIn is a node that this program plays, since no machine of a few cores runs a thousand pods.
	standIn = "stand-in"
	// gateway is this program's address on the cluster's network.
	gateway = "10.200.0.1"

	progressBudget = 10
	memoryTarget   = 150
)

// progressTraffic counts the manager's reads and writes while many pods run, each with news at every read.
func (c *cluster) progressTraffic(ctx context.Context) error {
	const window = 20 * time.Second
	count := scaled(1000)
	reads, err := c.playNode(ctx, count)
	if err != nil {
		return err
	}
	var pods corev1.PodList
	if err := poll(ctx, func() (bool, error) {
		err := c.List(ctx, &pods, client.InNamespace(burstNamespace), client.MatchingFields{"spec.nodeName": standIn})
		return len(pods.Items) == count, err
	}); err != nil {
		return err
	}
	running := client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Running", "containerStatuses": [
		{"name": "solver", "image": "", "imageID": "", "ready": true, "restartCount": 0, "state": {"running": {}}}]}}`))
	if err := inParallel(count, func(i int) error { return c.Status().Patch(ctx, &pods.Items[i], running) }); err != nil {
		return err
	}
	if err := c.awaitMetric(ctx, `espalier_resources\{.*state="Running"`, count); err != nil {
		return err
	}
	log.Printf("%d SolveJobs are running", count)
	// The writes that announce those starts are not progress, and must be over first.
	if err := poll(ctx, func() (bool, error) {
		waiting, err := c.metric(ctx, `workqueue_depth`)
		return waiting == 0, err
	}); err != nil {
		return err
	}
	pause(ctx, 5*time.Second)

	before, began := reads.Load(), time.Now()
	writes, err := c.writesDuring(ctx, window)
	if err != nil {
		return err
	}
	seconds, read := time.Since(began).Seconds(), float64(reads.Load()-before)
	// A window may catch a second's worth of the budget that was saved before it.
	allowed := progressBudget * (seconds + 1)
	target := fmt.Sprintf("the budget, %d", progressBudget)
	bench.Row(fmt.Sprintf("Log reads a second with %d running", count), read/seconds, "", target, bench.Verdict(read > 0 && read <= allowed))
	bench.Row(fmt.Sprintf("Writes a second with %d running", count), writes/seconds, "", target, bench.Verdict(writes > 0 && writes <= allowed))
	return nil
}

// playNode registers a node with room for a number of pods, and serves their logs until the program ends.
func (c *cluster) playNode(ctx context.Context, pods int) (reads *atomic.Int64, err error) {
	reads = &atomic.Int64{}
	kubelet := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = wire.WriteLine(w, wire.Line{Progress: fmt.Appendf(nil, `{"nodes": %d}`, reads.Add(1))})
	}))
	if kubelet.Listener, err = net.Listen("tcp", gateway+":0"); err != nil {
		return nil, err
	}
	kubelet.StartTLS()
	room := corev1.ResourceList{
		corev1.ResourcePods: *resource.NewQuantity(int64(pods), resource.DecimalSI),
		corev1.ResourceCPU:  resource.MustParse("10k"), corev1.ResourceMemory: resource.MustParse("10Ti"),
	}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: standIn, Labels: map[string]string{poolLabel: standIn}},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room,
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: gateway}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(kubelet.Listener.Addr().(*net.TCPAddr).Port)}},
		},
	}
	if err := c.Create(ctx, node); err != nil {
		return nil, err
	}
	go func() {
		for ; ctx.Err() == nil; pause(ctx, 10*time.Second) {
			heartbeat := fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": %q}]}}`,
				time.Now().UTC().Format(time.RFC3339))
			if err := c.Status().Patch(ctx, node, client.RawPatch(types.MergePatchType, heartbeat)); err != nil {
				log.Printf("the stand-in node missed a heartbeat: %v", err)
			}
		}
	}()
	return reads, nil
}

// memoryInACrowd adds unrelated objects, and then restarts the manager, whose first lists are its greatest load.
func (c *cluster) memoryInACrowd(ctx context.Context) error {
	const namespace = "crowd"
	count := scaled(10_000)
	if err := c.createNamespace(ctx, namespace); err != nil {
		return err
	}
	err := inParallel(count, func(i int) error {
		meta := metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("unrelated-", i), Labels: map[string]string{"app": "unrelated"}}
		if err := c.Create(ctx, &corev1.ConfigMap{ObjectMeta: *meta.DeepCopy(), Data: map[string]string{"text": strings.Repeat("x", 1024)}}); err != nil {
			return err
		}
		return c.Create(ctx, &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{
			SchedulerName: "none", Containers: []corev1.Container{{Name: "unrelated", Image: "localhost/e2e/shell:1"}},
		}})
	})
	if err != nil {
		return err
	}
	if err := c.reportMemory(ctx, fmt.Sprintf("The same, with %d unrelated pods and as many ConfigMaps", count), memoryTarget); err != nil {
		return err
	}

	if err := c.restartManager(ctx, scaled(burstSize)); err != nil {
		return err
	}
	return c.reportMemory(ctx, "The same, through a restart", memoryTarget)
}

// restartManager returns once a new manager has reconciled that many times.
func (c *cluster) restartManager(ctx context.Context, reconciles int) error {
	old, err := c.managerPod(ctx)
	if err != nil {
		return err
	}
	if err := c.Delete(ctx, old); err != nil {
		return err
	}
	err = poll(ctx, func() (bool, error) {
		err := c.Get(ctx, client.ObjectKeyFromObject(old), &corev1.Pod{})
		return err != nil, client.IgnoreNotFound(err)
	})
	if err != nil {
		return err
	}
	return c.awaitMetric(ctx, `controller_runtime_reconcile_total`, reconciles)
}

func (c *cluster) reportMemory(ctx context.Context, what string, targetMiB float64) error {
	peak, err := c.managerPeakMiB(ctx)
	if err == nil {
		bench.Row(what, fmt.Sprintf("%.0f MiB", peak), "", fmt.Sprintf("under %g MiB", targetMiB), bench.Verdict(peak < targetMiB))
	}
	return err
}
