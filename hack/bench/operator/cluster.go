package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

const (
	managerNamespace = "espalier"
	// clients is the number of requests in flight when many objects are written.
	clients = 16
)

type cluster struct {
	client.WithWatch
	clientset *kubernetes.Clientset
}

func connect() (*cluster, error) {
	log.SetLogger(logr.Discard())
	config, err := clientcmd.BuildConfigFromFlags("", ".cluster/state/kubeconfig")
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	if err := v1alpha1.AddToScheme(scheme.Scheme); err != nil {
		return nil, err
	}
	c := &cluster{}
	if c.WithWatch, err = client.NewWithWatch(config, client.Options{}); err != nil {
		return nil, err
	}
	c.clientset, err = kubernetes.NewForConfig(config)
	return c, err
}

func inParallel(count int, do func(int) error) error {
	var group errgroup.Group
	group.SetLimit(clients)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func poll(ctx context.Context, done func() (bool, error)) error {
	return wait.PollUntilContextCancel(ctx, 2*time.Second, true, func(context.Context) (bool, error) { return done() })
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// createNamespace returns once the namespace can have pods.
func (c *cluster) createNamespace(ctx context.Context, name string) error {
	if err := c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
		return err
	}
	return poll(ctx, func() (bool, error) {
		err := c.Get(ctx, client.ObjectKey{Namespace: name, Name: "default"}, &corev1.ServiceAccount{})
		return err == nil, client.IgnoreNotFound(err)
	})
}

// timeUntil measures from the start of an action until a watch on a namespace has shown an object that ends it.
func (c *cluster) timeUntil(ctx context.Context, namespace string, kind client.ObjectList, act func() error, ends func(client.Object) bool) (float64, error) {
	// Without a version to start from, the server may wait for its cache to catch up.
	if err := c.List(ctx, kind, client.InNamespace(namespace), client.Limit(1)); err != nil {
		return 0, err
	}
	events, err := c.Watch(ctx, kind, &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: kind.GetResourceVersion()}})
	if err != nil {
		return 0, err
	}
	defer events.Stop()
	var seconds float64
	var group errgroup.Group
	began := time.Now()
	group.Go(func() error {
		for event := range events.ResultChan() {
			if object, ok := event.Object.(client.Object); ok && ends(object) {
				seconds = time.Since(began).Seconds()
				return nil
			}
		}
		return fmt.Errorf("the watch in %s ended early", namespace)
	})
	if err := act(); err != nil {
		return 0, err
	}
	err = group.Wait()
	return seconds, err
}

// metric sums the manager's series whose names and labels match a pattern.
func (c *cluster) metric(ctx context.Context, pattern string) (sum float64, err error) {
	text, err := c.clientset.CoreV1().Services(managerNamespace).ProxyGet("http", "espalier-metrics", "metrics", "metrics", nil).DoRaw(ctx)
	if err != nil {
		return 0, err
	}
	for _, series := range regexp.MustCompile(`(?m)^`+pattern+`.* (\S+)$`).FindAllSubmatch(text, -1) {
		value, err := strconv.ParseFloat(string(series[1]), 64)
		if err != nil {
			return 0, err
		}
		sum += value
	}
	return sum, nil
}

// writesDuring counts the manager's requests, other than reads, for a while.
func (c *cluster) writesDuring(ctx context.Context, length time.Duration) (float64, error) {
	const writes = `rest_client_requests_total\{.*method="(?:POST|PUT|PATCH|DELETE)"`
	before, err := c.metric(ctx, writes)
	if err != nil {
		return 0, err
	}
	pause(ctx, length)
	after, err := c.metric(ctx, writes)
	return after - before, err
}

func (c *cluster) awaitMetric(ctx context.Context, pattern string, minimum int) error {
	return poll(ctx, func() (bool, error) {
		value, _ := c.metric(ctx, pattern) // there is no answer while the manager starts
		return int(value) >= minimum, nil
	})
}

func (c *cluster) managerPod(ctx context.Context) (*corev1.Pod, error) {
	var pods corev1.PodList
	if err := c.List(ctx, &pods, client.InNamespace(managerNamespace)); err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp == nil && len(pod.Status.ContainerStatuses) == 1 && pod.Status.ContainerStatuses[0].RestartCount == 0 {
			return &pod, nil
		}
	}
	return nil, errors.New("the manager has crashed, or has no pod")
}

var peakResident = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// managerPeakMiB is the most memory that the manager's process has had resident, its program included.
func (c *cluster) managerPeakMiB(ctx context.Context) (float64, error) {
	pod, err := c.managerPod(ctx)
	if err != nil {
		return 0, err
	}
	_, container, _ := strings.Cut(pod.Status.ContainerStatuses[0].ContainerID, "://")
	processes, _ := filepath.Glob("/proc/[0-9]*") // the pattern is valid
	for _, process := range processes {
		groups, _ := os.ReadFile(process + "/cgroup") // a process may have gone
		if container == "" || !bytes.Contains(groups, []byte(container)) {
			continue
		}
		status, _ := os.ReadFile(process + "/status")
		if peak := peakResident.FindSubmatch(status); peak != nil {
			kibibytes, err := strconv.ParseFloat(string(peak[1]), 64)
			return kibibytes / 1024, err
		}
	}
	return 0, fmt.Errorf("no process belongs to pod %s", pod.Name)
}
