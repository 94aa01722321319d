package solve

import (
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/policy"
)

func TestSlowdown(t *testing.T) {
	for name, c := range map[string]struct {
		promised float64
		status   milp.Status
		took     time.Duration
		want     float64
	}{
		"twice as long":         {9.9, milp.Optimal, 19900 * time.Millisecond, 2},
		"stopped after as long": {9.9, milp.TimeLimit, 19900 * time.Millisecond, 2},
		"stopped too early":     {9.9, milp.TimeLimit, time.Second, 0},
		"no promise":            {0, milp.Optimal, time.Second, 0},
	} {
		outcome := milp.Outcome{Status: c.status, Progress: milp.Progress{Elapsed: c.took}}
		if got := ptr.Deref(slowdown(&policy.Policy{TypicalSeconds: c.promised}, outcome), 0); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
