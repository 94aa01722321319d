package placement

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// verdict is what a node's readings say about the hard needs. A worse one is greater.
type verdict int

const (
	fits verdict = iota
	unsure
	misfits
)

// condition orders the nodes that fit. A worse one is greater.
type condition int

const (
	idle condition = iota
	busy
	faulty
)

// candidate is a node as one request sees it.
type candidate struct {
	name        string
	labelled    bool
	migStrategy string
	// hasRoom says that enough devices are held by no pod.
	hasRoom   bool
	verdict   verdict
	condition condition
	// plausible says that some device may fit, so that labels which describe that one would admit the node.
	plausible bool
	// memoryMiB is that of its smallest device.
	memoryMiB int64
}

func compareMerit(a, b candidate) int {
	return cmp.Or(cmp.Compare(a.condition, b.condition), cmp.Compare(a.memoryMiB, b.memoryMiB))
}

// offer is a device that the request could be given, with the card that it is on.
type offer struct {
	*v1alpha1.GPUDevice
	card *v1alpha1.GPUCard
}

// offers follows the device plugin, which hands out slices as nvidia.com/gpu only where every card is divided.
func offers(cards []v1alpha1.GPUCard, profile string) []offer {
	var whole, divided []offer
	for i := range cards {
		card := &cards[i]
		if !card.MIG && profile == "" {
			whole = append(whole, offer{&card.GPUDevice, card})
		}
		for j := range card.Slices {
			if slice := &card.Slices[j]; profile == "" || slice.Profile == profile {
				divided = append(divided, offer{&slice.GPUDevice, card})
			}
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return divided
}

// judge takes a node at its worst device, because the kubelet chooses which one a pod gets.
func judge(request *v1alpha1.GPURequest, node *v1alpha1.GPUNode) candidate {
	s := candidate{name: node.Name, labelled: node.Status.Labelled, migStrategy: node.Status.MIGStrategy, memoryMiB: math.MaxInt64}
	if slices.Contains(refusedSharing(request), node.Status.Sharing) {
		s.verdict = misfits
		return s
	}
	needMiB := minMemoryMiB(request)
	var usable, free int64
	for _, device := range offers(node.Status.Cards, request.MIGProfile) {
		if device.card.Health.Faulty() {
			s.condition = faulty
		}
		if device.card.Health == v1alpha1.GPULost {
			s.plausible = true
			continue
		}
		usable++
		if len(device.Pods) == 0 {
			free++
		}
		own := atLeast(device.MemoryMiB, needMiB)
		if need := capability(request.MinComputeCapability); need != nil {
			own = max(own, atLeast(capability(device.card.ComputeCapability), *need))
		}
		s.verdict = max(s.verdict, own)
		s.plausible = s.plausible || own != misfits
		if device.MemoryMiB != nil {
			s.memoryMiB = min(s.memoryMiB, *device.MemoryMiB)
		}
		// A pod's load ends before its device is handed on. A stranger's does not.
		if len(device.Pods) == 0 && device.Busy() {
			s.condition = max(s.condition, busy)
			if node.Status.PodsKnown && atLeast(device.FreeMiB, needMiB) == misfits {
				s.verdict = misfits
			}
		}
	}
	s.hasRoom = free >= count(request)
	if usable < count(request) {
		s.verdict = max(s.verdict, unsure) // the scheduler counts, and knows of time-sliced replicas
	}
	return s
}

func atLeast(reading *int64, need int64) verdict {
	switch {
	case need == 0:
		return fits
	case reading == nil:
		return unsure
	case *reading < need:
		return misfits
	}
	return fits
}

// capability turns "8.6" into 86. It is nil for other text.
func capability(text string) *int64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	return new(int64(math.Round(10 * value)))
}

func count(request *v1alpha1.GPURequest) int64 { return int64(max(request.Count, 1)) }

func minMemoryMiB(request *v1alpha1.GPURequest) int64 {
	memory, err := resource.ParseQuantity(request.MinMemory)
	if err != nil {
		return 0 // unset: the schema's pattern lets no other text through
	}
	return (memory.Value() + 1<<20 - 1) >> 20
}
