// Package placement turns a request for GPUs, and the GPU agent's readings, into constraints on a pod.
// It chooses no node: the scheduler does, so queues keep working.
package placement

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// The names that NVIDIA's device plugin and feature discovery publish.
const (
	wholeGPU   = "nvidia.com/gpu"
	migPrefix  = "nvidia.com/mig-"
	labelMajor = "nvidia.com/gpu.compute.major"
	labelMinor = "nvidia.com/gpu.compute.minor"
	// labelSlices is the size of each slice, in sevenths of a card, on a node with the single MIG strategy.
	labelSlices = "nvidia.com/gpu.slices.gi"
	timeSlicing = "time-slicing"
	mps         = "mps"
)

// The ways in which the device plugin offers MIG slices: as nvidia.com/gpu, or under each profile's own name.
const (
	MIGSingle = "single"
	MIGMixed  = "mixed"
)

// maxPreferred caps the nodes that a pod ranks.
const maxPreferred = 100

// Cluster is what is known of the GPUs.
type Cluster struct {
	// Nodes are the agent's readings, in any order. They may be empty, and are not changed.
	Nodes []v1alpha1.GPUNode
	// MIGStrategy is the administrator's word. Without it the readings decide, and without those it is [MIGMixed].
	MIGStrategy string
	// Karpenter says that it adds this cluster's nodes.
	Karpenter bool
}

// Plan is what a request adds to a pod.
type Plan struct {
	Resource corev1.ResourceName
	Count    int64
	// Required are alternatives, of which a node must match one. With none, any node will do.
	Required  []corev1.NodeSelectorTerm
	Preferred []corev1.PreferredSchedulingTerm
	// Reason explains the plan to a user.
	Reason string
}

// For plans a request.
func For(request *v1alpha1.GPURequest, cluster Cluster, now time.Time) Plan {
	var nodes []candidate
	for _, node := range fresh(cluster.Nodes, now) {
		nodes = append(nodes, judge(request, node))
	}
	plan := Plan{Resource: wholeGPU, Count: count(request)}
	var terms []corev1.NodeSelectorTerm
	switch {
	case request.MIGProfile == "":
		terms = labelTerms(request, minMemoryMiB(request))
	case migStrategy(cluster, nodes) == MIGSingle:
		terms = singleMIGTerms(request)
	default:
		plan.Resource = corev1.ResourceName(migPrefix + request.MIGProfile)
		terms = labelTerms(request, 0)
	}
	plan.Required = withoutSharing(withReadings(terms, nodes, cluster.Karpenter), refusedSharing(request))
	nodes = slices.DeleteFunc(nodes, func(node candidate) bool { return node.verdict != fits })
	slices.SortStableFunc(nodes, compareMerit)
	plan.Preferred = preferred(nodes)
	plan.Reason = reason(request, nodes)
	return plan
}

// fresh lists the nodes whose readings still count, by name.
func fresh(inventory []v1alpha1.GPUNode, now time.Time) []*v1alpha1.GPUNode {
	var nodes []*v1alpha1.GPUNode
	for i := range inventory {
		if now.Sub(inventory[i].Status.ReadAt.Time).Abs() <= v1alpha1.GPUReadingsExpire {
			nodes = append(nodes, &inventory[i])
		}
	}
	slices.SortFunc(nodes, func(a, b *v1alpha1.GPUNode) int { return cmp.Compare(a.Name, b.Name) })
	return nodes
}

// migStrategy is single if only such nodes have the slices that were asked for.
func migStrategy(cluster Cluster, nodes []candidate) string {
	offeredAs := func(strategy string) bool {
		return slices.ContainsFunc(nodes, func(node candidate) bool { return node.verdict == fits && node.migStrategy == strategy })
	}
	if cluster.MIGStrategy == "" && offeredAs(MIGSingle) && !offeredAs(MIGMixed) {
		return MIGSingle
	}
	return cmp.Or(cluster.MIGStrategy, MIGMixed)
}

// withReadings adds the nodes without labels whose readings fit, and takes out those whose labels mislead: labels
// describe one model only. Karpenter ignores a pod that requires a node by name, so where it runs, a full node is not added.
func withReadings(terms []corev1.NodeSelectorTerm, nodes []candidate, karpenter bool) []corev1.NodeSelectorTerm {
	if terms == nil {
		return nil
	}
	var named []corev1.NodeSelectorTerm
	for _, node := range nodes {
		switch {
		case !node.labelled && node.verdict == fits && (node.hasRoom || !karpenter):
			named = append(named, only(node.name))
		case node.labelled && node.verdict == misfits && node.plausible:
			for i := range terms {
				terms[i].MatchFields = append(terms[i].MatchFields, requirement(metav1.ObjectNameField, corev1.NodeSelectorOpNotIn, node.name))
			}
		}
	}
	return append(terms, named...)
}

// refusedSharing lists the ways of sharing a card that would break the request. Two replicas may be the same card.
// Under MPS a replica has only its share of the memory, and under time-slicing it has whatever the others leave.
func refusedSharing(request *v1alpha1.GPURequest) []string {
	switch {
	case count(request) > 1 || request.MinMemory != "" && !request.TimeSliced:
		return []string{mps, timeSlicing}
	case request.MinMemory != "":
		return []string{mps}
	}
	return nil
}

// withoutSharing uses NotIn, which a node without the label passes, and which an autoscaler need not be told of.
func withoutSharing(terms []corev1.NodeSelectorTerm, refused []string) []corev1.NodeSelectorTerm {
	if refused == nil {
		return terms
	}
	if terms == nil {
		terms = make([]corev1.NodeSelectorTerm, 1)
	}
	for i := range terms {
		terms[i].MatchExpressions = append(terms[i].MatchExpressions, requirement(v1alpha1.GPULabelSharing, corev1.NodeSelectorOpNotIn, refused...))
	}
	return terms
}

var profileSize = regexp.MustCompile(`(\d)g\.(\d+)gb`)

// singleMIGTerms find a profile by its size, since the product label, which names it, also names the card.
func singleMIGTerms(request *v1alpha1.GPURequest) []corev1.NodeSelectorTerm {
	// A slice has less memory than its name says, by up to an eighth.
	const minMiBPerNominalGB = 870
	size := profileSize.FindStringSubmatch(request.MIGProfile) // the schema's pattern ensures a match
	gb, _ := strconv.ParseInt(size[2], 10, 64)
	terms := labelTerms(request, max(gb, 1)*minMiBPerNominalGB)
	for i := range terms {
		terms[i].MatchExpressions = append(terms[i].MatchExpressions, requirement(labelSlices, corev1.NodeSelectorOpIn, size[1]))
	}
	return terms
}

// labelTerms admit the nodes, present or future, whose labels show enough memory and compute capability.
func labelTerms(request *v1alpha1.GPURequest, memoryMiB int64) []corev1.NodeSelectorTerm {
	notBelow := func(label string, minimum int64) corev1.NodeSelectorRequirement {
		return requirement(label, corev1.NodeSelectorOpGt, strconv.FormatInt(minimum-1, 10))
	}
	var memory []corev1.NodeSelectorRequirement
	if memoryMiB > 0 {
		memory = append(memory, notBelow(v1alpha1.GPULabelMemory, memoryMiB))
	}
	term := func(more ...corev1.NodeSelectorRequirement) corev1.NodeSelectorTerm {
		return corev1.NodeSelectorTerm{MatchExpressions: slices.Concat(memory, more)}
	}
	switch need := capability(request.MinComputeCapability); {
	case need == nil && memory == nil:
		return nil
	case need == nil:
		return []corev1.NodeSelectorTerm{term()}
	case *need%10 == 0:
		return []corev1.NodeSelectorTerm{term(notBelow(labelMajor, *need/10))}
	default:
		major, minor := *need/10, *need%10
		return []corev1.NodeSelectorTerm{term(notBelow(labelMajor, major+1)), term(notBelow(labelMajor, major), notBelow(labelMinor, minor))}
	}
}

// preferred halves the weight from each rank to the next. The scheduler scales scores by the best among the
// nodes that have room, so equal ratios keep any two ranks well apart from its other scores.
func preferred(ranked []candidate) []corev1.PreferredSchedulingTerm {
	var terms []corev1.PreferredSchedulingTerm
	weight := int32(100)
	for i, node := range ranked[:min(len(ranked), maxPreferred)] {
		if node.condition == faulty {
			break
		}
		if i > 0 && compareMerit(ranked[i-1], node) != 0 {
			weight = max(weight/2, 1)
		}
		terms = append(terms, corev1.PreferredSchedulingTerm{Weight: weight, Preference: only(node.name)})
	}
	return terms
}

// only matches one node. A field selector takes a single value, and the hostname label need not be the name.
func only(node string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{requirement(metav1.ObjectNameField, corev1.NodeSelectorOpIn, node)}}
}

func requirement(key string, operator corev1.NodeSelectorOperator, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: values}
}

// Apply gives the GPUs to the pod's first container. The pod's own affinity holds as well.
func (p *Plan) Apply(pod *corev1.PodSpec) {
	*pod = *pod.DeepCopy() // its parts may belong to a resource's spec
	resources := &pod.Containers[0].Resources
	for _, list := range []*corev1.ResourceList{&resources.Requests, &resources.Limits} {
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[p.Resource] = *resource.NewQuantity(p.Count, resource.DecimalSI)
	}
	pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: wholeGPU, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})

	pod.Affinity = cmp.Or(pod.Affinity, &corev1.Affinity{})
	affinity := cmp.Or(pod.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	pod.Affinity.NodeAffinity = affinity
	affinity.PreferredDuringSchedulingIgnoredDuringExecution = append(affinity.PreferredDuringSchedulingIgnoredDuringExecution, p.Preferred...)
	if p.Required != nil {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = both(affinity.RequiredDuringSchedulingIgnoredDuringExecution, p.Required)
	}
}

func both(own *corev1.NodeSelector, terms []corev1.NodeSelectorTerm) *corev1.NodeSelector {
	if own == nil {
		return &corev1.NodeSelector{NodeSelectorTerms: terms}
	}
	product := &corev1.NodeSelector{}
	for _, a := range own.NodeSelectorTerms {
		for _, b := range terms {
			product.NodeSelectorTerms = append(product.NodeSelectorTerms, corev1.NodeSelectorTerm{
				MatchExpressions: slices.Concat(a.MatchExpressions, b.MatchExpressions),
				MatchFields:      slices.Concat(a.MatchFields, b.MatchFields),
			})
		}
	}
	return product
}
