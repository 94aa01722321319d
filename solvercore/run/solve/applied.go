package solve

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// describePolicy says which policy a solve has, and which of its parts apply.
func describePolicy(r request, parts []string) {
	applied := &v1alpha1.AppliedPolicy{Name: r.policy.Name, SHA256: r.policy.SHA256, Parts: parts}
	r.update(func(figures *v1alpha1.SolveReport) { figures.AppliedPolicy = applied })
	r.announce(fmt.Sprintf("policy: %s (%.12s) applies %s", applied.Name, applied.SHA256, cmp.Or(strings.Join(parts, ", "), "nothing")))
}
