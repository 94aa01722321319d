package results_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

func TestPruningSparesTheLastGoodResultAndPoliciesInUse(t *testing.T) {
	home, err := store.OpenDir(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer home.Close()
	const run = "0123456789abcdef"
	folder := func(day int) string { return fmt.Sprintf("%s/2027010%d-030000-abcdef", run, day) }
	for day := 1; day <= 6; day++ {
		for _, name := range []string{"result.json", "policy.safetensors"} {
			if err := home.Sub(folder(day)).Write(t.Context(), name, fmt.Append(nil, day)); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := results.MarkLatest(t.Context(), home, run, &results.Stored{Folder: folder(3)[len(run)+1:]}); err != nil {
		t.Fatal(err)
	}
	pinned := fmt.Sprintf("%x", sha256.Sum256([]byte("1")))
	retention := results.Retention{Count: 2, Current: folder(6), Checkpoints: home.Sub(run, "work-0"), Policies: []string{pinned}}
	kept, err := retention.Prune(t.Context(), home)
	left, _ := home.List(t.Context(), run)
	if want := []string{folder(6), folder(5), folder(3), folder(1)}; err != nil || !slices.Equal(kept, want) || len(left) != 2*len(want) {
		t.Errorf("kept %q and left %q, with %v", kept, left, err)
	}
}
