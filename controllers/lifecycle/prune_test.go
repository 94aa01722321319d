package lifecycle

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

// results are the ConfigMaps r1 to r12, oldest first, and a snapshot that is older still.
func results() []metav1.PartialObjectMetadata {
	list := make([]metav1.PartialObjectMetadata, 13)
	for i := range list {
		list[i].ObjectMeta = metav1.ObjectMeta{
			Name: fmt.Sprint("r", i), CreationTimestamp: metav1.Unix(int64(i+1), 0), Labels: map[string]string{children.LabelRole: children.RoleResult},
		}
	}
	list[0].Labels[children.LabelRole] = children.RoleSnapshot
	return list
}

func TestSurplusResultsOfASolve(t *testing.T) {
	for name, test := range map[string]struct {
		spec              string
		state             v1alpha1.State
		present, lastGood string
		want              string
	}{
		"nothing by default":     {"", v1alpha1.StateSucceeded, "r12", "r12", ""},
		"a schedule is bounded":  {"schedule: '@daily'", v1alpha1.StateSucceeded, "r12", "r12", "r2 r1"},
		"keepResults":            {"keepResults: 8", v1alpha1.StateSucceeded, "r12", "r12", "r4 r3 r2 r1"},
		"one that is not listed": {"keepResults: 10", v1alpha1.StateSucceeded, "r13", "r13", "r3 r2 r1"},
		"an old one, again":      {"keepResults: 10", v1alpha1.StateSucceeded, "r1", "r1", "r3 r2"},
		"after many failures":    {"keepResults: 9", v1alpha1.StateFailed, "r12", "r2", "r3 r1"},
		"not while it runs":      {"keepResults: 1", v1alpha1.StateRunning, "", "r11", ""},
	} {
		r := fake.Resource(t, solve, test.spec).(*v1alpha1.SolveJob)
		r.Status.State = test.state
		r.Status.Artifacts = &v1alpha1.Artifacts{ConfigMap: test.present}
		r.Status.LastGood = &v1alpha1.GoodSolve{Artifacts: v1alpha1.Artifacts{ConfigMap: test.lastGood}}
		if got := strings.Join(SurplusResults(r, results(), nil), " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestPruningSparesPoliciesInUse(t *testing.T) {
	policy := func(name string) v1alpha1.StoredPolicy {
		return v1alpha1.StoredPolicy{ConfigMap: name, SHA256: fake.Sum(name)}
	}
	pinning := fake.Resource(t, solve, "policyRef: {name: week}")
	pinning.RunStatus().Policy = new(policy("r1"))
	choosing := fake.Resource(t, solve, "policyRef: {name: week, sha256: "+fake.Sum("r4")+"}")
	for spec, want := range map[string]string{"keepResults: 3": "r9 r8 r6 r5 r3 r2", "schedule: '@daily'": ""} {
		r := fake.Resource(t, train, spec).(*v1alpha1.TrainJob)
		r.Status.State = v1alpha1.StateFailed
		for _, name := range []string{"r7", "r4", "r2"} {
			r.Status.History = append(r.Status.History, v1alpha1.TrainedPolicy{StoredPolicy: policy(name)})
		}
		if got := strings.Join(SurplusResults(r, results(), PoliciesInUse(r, []v1alpha1.Resource{pinning, choosing})), " "); got != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}
