package diagnose

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// Neither the scheduler nor a quota has a code for "full for now", so these match their words.
var (
	nodesFull = regexp.MustCompile(`\d+ (Insufficient |Too many pods)`)
	// tooLarge is all that preemption has to say when no node could hold the pod even if it were empty.
	tooLarge  = regexp.MustCompile(`preemption: 0/\d+ nodes are available: \d+ Preemption is not helpful for scheduling\.`)
	quotaFull = regexp.MustCompile(`exceeded quota: [^,]+, requested: (\S+), used: \S+, limited: (\S+)`)
)

// Backlogged reports whether the run only waits its turn: in a queue, or for a quota or nodes that others have filled.
func Backlogged(r v1alpha1.Resource) bool {
	if r.RunStatus().State != v1alpha1.StatePending {
		return false
	}
	switch cause := CauseOf(r); cause.Reason {
	case Queued:
		return true
	case Unschedulable:
		return nodesFull.MatchString(cause.Message) && !tooLarge.MatchString(cause.Message)
	case Rejected, PodRejected:
		match := quotaFull.FindStringSubmatch(cause.Message)
		return match != nil && fitsWithin(amounts(match[1]), amounts(match[2]))
	}
	return false
}

// amounts reads a list such as "cpu=500m,pods=1".
func amounts(list string) map[string]resource.Quantity {
	parsed := map[string]resource.Quantity{}
	for item := range strings.SplitSeq(list, ",") {
		name, amount, _ := strings.Cut(item, "=")
		parsed[name], _ = resource.ParseQuantity(amount) // a limit that was cut off reads as none to be had
	}
	return parsed
}

func fitsWithin(requested, limits map[string]resource.Quantity) bool {
	for name, amount := range requested {
		if amount.Cmp(limits[name]) > 0 {
			return false
		}
	}
	return true
}
