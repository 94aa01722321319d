package placement

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

var now = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func card(gib int64) v1alpha1.GPUCard {
	return v1alpha1.GPUCard{GPUDevice: v1alpha1.GPUDevice{MemoryMiB: new(gib << 10), FreeMiB: new(gib << 10)}, ComputeCapability: "8.0"}
}

func node(name string, cards ...v1alpha1.GPUCard) v1alpha1.GPUNode {
	return v1alpha1.GPUNode{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Status:     v1alpha1.GPUReadings{ReadAt: metav1.NewTime(now), PodsKnown: true, Cards: cards, Summary: "cards of " + name},
	}
}

func of(nodes ...v1alpha1.GPUNode) Cluster { return Cluster{Nodes: nodes} }

// admits asks the scheduler's own matcher.
func admits(t *testing.T, plan Plan, own *corev1.Affinity, name string, labels map[string]string) bool {
	t.Helper()
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: make([]corev1.Container, 1), Affinity: own}}
	plan.Apply(&pod.Spec)
	matches, err := nodeaffinity.GetRequiredNodeAffinity(pod).Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}})
	if err != nil {
		t.Fatal(err)
	}
	return matches
}

func TestLabelsAndReadingsAdmitExactlyTheCardsThatSuffice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		gib, major, minor := 14+random.Int64N(4), 7+random.IntN(4), random.IntN(3)
		needGiB, needMajor, needMinor := 14+random.Int64N(4), 7+random.IntN(4), random.IntN(3)
		request := &v1alpha1.GPURequest{MinMemory: fmt.Sprint(needGiB, "Gi"), MinComputeCapability: fmt.Sprintf("%d.%d", needMajor, needMinor)}
		want := gib >= needGiB && (major > needMajor || major == needMajor && minor >= needMinor)
		labels := map[string]string{v1alpha1.GPULabelMemory: fmt.Sprint(gib << 10), labelMajor: fmt.Sprint(major), labelMinor: fmt.Sprint(minor)}
		read := node("n", card(gib))
		read.Status.Cards[0].ComputeCapability = fmt.Sprintf("%d.%d", major, minor)
		byLabels := admits(t, For(request, of(), now), nil, "n", labels)
		byReadings := admits(t, For(request, of(read), now), nil, "n", nil)
		if byLabels != want || byReadings != want {
			t.Fatalf("%+v on %v: labels say %v and readings %v", request, labels, byLabels, byReadings)
		}
	}
}

func TestANodeIsTakenAtItsWorstCard(t *testing.T) {
	squatted, held := card(80), card(80)
	squatted.FreeMiB, held.FreeMiB, held.Pods = new(int64(100)), new(int64(100)), []string{"team/pod"}
	stale, staleMixed := node("n", card(80)), node("n", card(80), card(16))
	stale.Status.ReadAt.Time, staleMixed.Status.ReadAt.Time = now.Add(-time.Hour), now.Add(-time.Hour)
	for name, test := range map[string]struct {
		node                 v1alpha1.GPUNode
		labelled, unlabelled bool
	}{
		"mixed":       {node("n", card(80), card(16)), false, false},
		"squatted":    {node("n", card(80), squatted), false, false},
		"held":        {node("n", held), true, true},
		"one lost":    {node("n", card(80), v1alpha1.GPUCard{Health: v1alpha1.GPULost}), true, true},
		"unknown":     {node("n", v1alpha1.GPUCard{}), true, false},
		"no driver":   {node("n"), true, false},
		"stale":       {stale, true, false},
		"stale mixed": {staleMixed, true, false},
	} {
		request := &v1alpha1.GPURequest{MinMemory: "40Gi"}
		unlabelled := admits(t, For(request, of(test.node), now), nil, "n", nil)
		test.node.Status.Labelled = true
		labelled := admits(t, For(request, of(test.node), now), nil, "n", map[string]string{v1alpha1.GPULabelMemory: "81920"})
		if labelled != test.labelled || unlabelled != test.unlabelled {
			t.Errorf("%s: admitted with labels %v, and without %v", name, labelled, unlabelled)
		}
	}
}

func TestHealthyThenIdleThenSmallest(t *testing.T) {
	working, broken := card(16), card(16)
	working.Utilization, broken.Health = new(int32(90)), v1alpha1.GPUUnhealthy
	inventory := []v1alpha1.GPUNode{
		node("broken", broken), node("large", card(80)), node("busy", working), node("small-b", card(16)), node("small-a", card(16)), node("tiny", card(4)),
	}
	request := &v1alpha1.GPURequest{MinMemory: "8Gi"}
	var got []string
	for _, term := range For(request, of(inventory...), now).Preferred {
		got = append(got, fmt.Sprint(term.Preference.MatchFields[0].Values[0], ":", term.Weight))
	}
	if want := "small-a:100 small-b:100 large:50 busy:25"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
	if text := Shortage(request, of(inventory[1]), now); !strings.Contains(text, "8192 MiB") || !strings.Contains(text, "1 with cards of large") {
		t.Errorf("the shortage reads %q", text)
	}
}

func TestMIG(t *testing.T) {
	divided := card(40)
	divided.MIG, divided.Slices = true, []v1alpha1.GPUSlice{{GPUDevice: card(5).GPUDevice, Profile: "1g.5gb"}}
	inventory := []v1alpha1.GPUNode{node("divided", divided), node("whole", card(40))}
	plan := For(&v1alpha1.GPURequest{MIGProfile: "1g.5gb"}, of(inventory...), now)
	if plan.Resource != "nvidia.com/mig-1g.5gb" || len(plan.Preferred) != 1 || !strings.Contains(plan.Reason, "is divided") {
		t.Errorf("a slice is planned as %+v", plan)
	}
	if admits(t, For(&v1alpha1.GPURequest{MinMemory: "20Gi"}, of(inventory...), now), nil, "divided", nil) {
		t.Error("a slice passed for its whole card")
	}
}

func TestOwnAffinityStillHolds(t *testing.T) {
	own := &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{only("a"), only("b")}},
	}}
	before := own.String()
	plan := For(&v1alpha1.GPURequest{MinMemory: "40Gi"}, of(node("a", card(16)), node("b", card(80)), node("c", card(80))), now)
	for _, name := range []string{"a", "b", "c"} {
		if got := admits(t, plan, own, name, nil); got != (name == "b") {
			t.Errorf("%s admitted: %v", name, got)
		}
	}
	if own.String() != before {
		t.Error("the user's affinity was changed")
	}
}

func TestSingleMIGStrategy(t *testing.T) {
	divided := card(80)
	divided.MIG, divided.Slices = true, []v1alpha1.GPUSlice{{GPUDevice: card(9).GPUDevice, Profile: "1g.10gb"}}
	single := node("n", divided)
	single.Status.Labelled, single.Status.MIGStrategy = true, MIGSingle
	request := &v1alpha1.GPURequest{MIGProfile: "1g.10gb"}
	for name, cluster := range map[string]Cluster{"by the readings": of(single), "by the chart": {MIGStrategy: MIGSingle}} {
		plan := For(request, cluster, now)
		for labels, want := range map[[2]string]bool{{"1", "9728"}: true, {"1", "4864"}: false, {"2", "9856"}: false, {"", "81920"}: false} {
			got := admits(t, plan, nil, "n", map[string]string{labelSlices: labels[0], v1alpha1.GPULabelMemory: labels[1]})
			if plan.Resource != "nvidia.com/gpu" || got != want {
				t.Errorf("%s: %s on slices of %v: admitted %v", name, plan.Resource, labels, got)
			}
		}
	}
	if text := Shortage(request, of(), now); !strings.Contains(text, "migStrategy") {
		t.Errorf("with no word on the strategy, the shortage reads %q", text)
	}
}

func TestSharedCards(t *testing.T) {
	for want, request := range map[string]v1alpha1.GPURequest{
		"[ none time-slicing mps]": {MinComputeCapability: "8.0"},
		"[ none time-slicing]":     {MinMemory: "40Gi", TimeSliced: true},
		"[ none]":                  {MinMemory: "40Gi"},
		"[ none] ":                 {Count: 2, TimeSliced: true},
	} {
		var admitted, preferred []string
		for _, sharing := range []string{"", "none", timeSlicing, mps} {
			read := node("n", card(80), card(80))
			read.Status.Labelled, read.Status.Sharing = true, sharing
			labels := map[string]string{v1alpha1.GPULabelMemory: "81920", labelMajor: "8"}
			if sharing != "" {
				labels[v1alpha1.GPULabelSharing] = sharing
			}
			if admits(t, For(&request, of(), now), nil, "n", labels) {
				admitted = append(admitted, sharing)
			}
			if len(For(&request, of(read), now).Preferred) > 0 {
				preferred = append(preferred, sharing)
			}
		}
		if want = strings.TrimSpace(want); fmt.Sprint(admitted) != want || fmt.Sprint(preferred) != want {
			t.Errorf("%+v admits %q and prefers %q", request, admitted, preferred)
		}
	}
}

// Karpenter ignores a pod whose required affinity names a node.
func TestAPodThatMustWaitNamesNoNodeUnderKarpenter(t *testing.T) {
	held := card(80)
	held.Pods = []string{"team/pod"}
	labelled := node("labelled", held)
	labelled.Status.Labelled = true
	request := &v1alpha1.GPURequest{MinMemory: "40Gi"}
	for name, test := range map[string]struct {
		cluster Cluster
		names   bool
	}{
		"full":               {Cluster{Nodes: []v1alpha1.GPUNode{labelled, node("n", held)}, Karpenter: true}, false},
		"with a free card":   {Cluster{Nodes: []v1alpha1.GPUNode{labelled, node("n", held, card(80))}, Karpenter: true}, true},
		"full, no Karpenter": {of(labelled, node("n", held)), true},
	} {
		required := For(request, test.cluster, now).Required
		if got := slices.ContainsFunc(required, func(term corev1.NodeSelectorTerm) bool { return term.MatchFields != nil }); got != test.names {
			t.Errorf("%s: the pod requires %v", name, required)
		}
	}
}
