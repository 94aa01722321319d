package gpuagent

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// Agent speaks for one node.
type Agent struct {
	Node    string
	Library nvml.Interface
	Client  client.Client
	// KubeletSocket is the absolute path of the pod-resources API, or empty to do without.
	KubeletSocket string

	latest    atomic.Pointer[v1alpha1.GPUReadings]
	published v1alpha1.GPUReadings
}

// Poll takes readings, and publishes them if they differ in a way that matters or a heartbeat is due.
func (a *Agent) Poll(ctx context.Context, now time.Time) error {
	readings := a.read(ctx, now)
	a.latest.Store(readings)
	if now.Sub(a.published.ReadAt.Time).Abs() < v1alpha1.GPUHeartbeat && !differ(&a.published, readings) {
		return nil
	}
	node := &corev1.Node{}
	if err := a.Client.Get(ctx, client.ObjectKey{Name: a.Node}, node); err != nil {
		return fmt.Errorf("read the node: %w", err)
	}
	object := &v1alpha1.GPUNode{ObjectMeta: metav1.ObjectMeta{Name: a.Node}}
	_, err := controllerutil.CreateOrUpdate(ctx, a.Client, object, func() error {
		object.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}}
		object.Status = *readings.DeepCopy()
		_, object.Status.Labelled = node.Labels[v1alpha1.GPULabelMemory]
		object.Status.MIGStrategy = node.Labels[v1alpha1.GPULabelMIGStrategy]
		object.Status.Sharing = node.Labels[v1alpha1.GPULabelSharing]
		return nil
	})
	if err != nil {
		return fmt.Errorf("publish the readings: %w", err)
	}
	a.published = *readings
	return nil
}

func (a *Agent) read(ctx context.Context, now time.Time) *v1alpha1.GPUReadings {
	readings := &v1alpha1.GPUReadings{ReadAt: metav1.NewTime(now)}
	cards, err := ReadCards(a.Library, a.published.Cards)
	if err != nil {
		readings.Problem = err.Error()
		return readings
	}
	readings.Cards, readings.Summary = cards, summary(cards)
	var faults []string
	for i, card := range cards {
		if card.Health.Faulty() {
			faults = append(faults, fmt.Sprintf("card %d: %s", i, card.Fault))
		}
	}
	readings.Problem = strings.Join(faults, "; ")
	if a.KubeletSocket != "" {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		if err := markHolders(ctx, a.KubeletSocket, readings); err != nil {
			slog.Warn("The kubelet did not say which pods hold GPUs", "error", err)
		}
	}
	return readings
}

// differ passes over the load on a device that a pod holds, which placement ignores, and small moves on any other.
func differ(before, after *v1alpha1.GPUReadings) bool {
	before, after = before.DeepCopy(), after.DeepCopy()
	before.ReadAt = after.ReadAt
	was, is := before.Devices(), after.Devices()
	if len(was) != len(is) {
		return true
	}
	for i, device := range is {
		if len(device.Pods) > 0 || device.Busy() == was[i].Busy() && !memoryMoved(was[i], device) {
			was[i].FreeMiB, was[i].Utilization = device.FreeMiB, device.Utilization
		}
	}
	return !equality.Semantic.DeepEqual(before, after)
}

func memoryMoved(was, is *v1alpha1.GPUDevice) bool {
	if was.FreeMiB == nil || is.FreeMiB == nil {
		return was.FreeMiB != is.FreeMiB
	}
	return max(*is.FreeMiB-*was.FreeMiB, *was.FreeMiB-*is.FreeMiB) > *is.MemoryMiB/20
}

// summary reads like "2 x Tesla T4 (15360 MiB, compute 7.5), 7 x MIG 1g.5gb".
func summary(cards []v1alpha1.GPUCard) string {
	var names []string
	for _, card := range cards {
		var facts []string
		if card.MemoryMiB != nil {
			facts = append(facts, fmt.Sprintf("%d MiB", *card.MemoryMiB))
		}
		if card.ComputeCapability != "" {
			facts = append(facts, "compute "+card.ComputeCapability)
		}
		if card.MIG {
			facts = append(facts, "divided")
		}
		name := cmp.Or(card.Model, "unknown card")
		if facts != nil {
			name += " (" + strings.Join(facts, ", ") + ")"
		}
		names = append(names, name)
		for _, slice := range card.Slices {
			names = append(names, "MIG "+cmp.Or(slice.Profile, "slice"))
		}
	}
	counts := map[string]int{}
	names = slices.DeleteFunc(names, func(name string) bool {
		counts[name]++
		return counts[name] > 1
	})
	for i, name := range names {
		names[i] = fmt.Sprintf("%d x %s", counts[name], name)
	}
	return strings.Join(names, ", ")
}
