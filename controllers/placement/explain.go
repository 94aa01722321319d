package placement

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

func describe(request *v1alpha1.GPURequest) string {
	text := fmt.Sprintf("%d x GPU", count(request))
	if request.MIGProfile != "" {
		text = fmt.Sprintf("%d x MIG slice %s", count(request), request.MIGProfile)
	}
	if need := minMemoryMiB(request); need > 0 {
		text += fmt.Sprintf(", at least %d MiB", need)
	}
	if request.MinComputeCapability != "" {
		text += ", compute capability " + request.MinComputeCapability + " or later"
	}
	return "Asked for " + text
}

func reason(request *v1alpha1.GPURequest, ranked []candidate) string {
	if len(ranked) == 0 {
		return describe(request) + ". No current reading shows a node that fits, so labels and resources alone decide"
	}
	why := map[condition]string{
		idle:   "the smallest that is idle and has no fault",
		busy:   "though it is busy",
		faulty: "though it has a faulty card",
	}
	return fmt.Sprintf("%s. Nodes that fit: %d. The first choice is %s, %s", describe(request), len(ranked), ranked[0].name, why[ranked[0].condition])
}

// Shortage says what a waiting pod asked for, what exists, and what in the cluster's set-up may stand in its way.
func Shortage(request *v1alpha1.GPURequest, cluster Cluster, now time.Time) string {
	sentences := []string{supply(request, cluster.Nodes, now)}
	plan := For(request, cluster, now)
	if plan.Resource != wholeGPU && cluster.MIGStrategy == "" {
		sentences = append(sentences, "If the nodes use the single MIG strategy, set the chart's migStrategy")
	}
	if refused := refusedSharing(request); refused != nil {
		sentences = append(sentences, "Cards shared by "+strings.Join(refused, " or ")+" do not count")
	}
	namesNodes := slices.ContainsFunc(plan.Required, func(term corev1.NodeSelectorTerm) bool { return term.MatchFields != nil })
	switch {
	case cluster.Karpenter && namesNodes:
		sentences = append(sentences, "The readings have put node names in the pod's affinity, so Karpenter will not add a node for it")
	case cluster.Karpenter && plan.Required != nil:
		sentences = append(sentences, "Karpenter adds a node only from a NodePool that declares its nvidia.com/gpu.* labels")
	}
	return strings.Join(sentences, ". ")
}

func supply(request *v1alpha1.GPURequest, inventory []v1alpha1.GPUNode, now time.Time) string {
	const maxListed = 4
	var summaries []string
	nodesWith, fitting := map[string]int{}, 0
	for _, node := range fresh(inventory, now) {
		if len(node.Status.Cards) == 0 {
			continue
		}
		if judge(request, node).verdict == fits {
			fitting++
		}
		nodesWith[node.Status.Summary]++
		if nodesWith[node.Status.Summary] == 1 {
			summaries = append(summaries, node.Status.Summary)
		}
	}
	if len(summaries) == 0 {
		return describe(request) + ". No GPU agent reports a card, so only the nodes' nvidia.com labels and resources can match"
	}
	var listed []string
	for _, summary := range summaries[:min(len(summaries), maxListed)] {
		listed = append(listed, fmt.Sprintf("%d with %s", nodesWith[summary], summary))
	}
	if len(summaries) > maxListed {
		listed = append(listed, "others (kubectl get gpunodes)")
	}
	return fmt.Sprintf("%s. Nodes that fit: %d. Nodes that exist: %s", describe(request), fitting, strings.Join(listed, "; "))
}
