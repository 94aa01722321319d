package train

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
)

func TestSolutionsBesideTheModelsAreReadAndChecked(t *testing.T) {
	history := t.TempDir()
	files := map[string]string{"1.sol": "objective value: 3\nb 1\n", "2.sol": "objective value: 5\na 1\nb 1\n"}
	for week := range 3 {
		files[fmt.Sprint(week, ".lp")] = fmt.Sprintf("Maximize\n %d a + 3 b\nSubject To\n one: a + b <= 1\nBinary\n a\n b\nEnd\n", week+1)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(history, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var notes string
	note := func(format string, args ...any) { notes += fmt.Sprintf(format, args...) }
	instances, err := storedInstances(t.Context(), &inputs.Inputs{Scratch: t.TempDir()}, "history", []*v1alpha1.Source{{URI: history}}, note)
	if err != nil || instances.Count != 3 || !slices.Equal(instances.Solved, []int{1, 2}) {
		t.Fatalf("got %+v, %v", instances, err)
	}
	for week, want := range map[int][]float64{1: {0, 1}, 2: nil} {
		instance, err := instances.Load(week)
		if err != nil {
			t.Fatal(err)
		}
		if got := instances.Solution(week, instance.Model); !slices.Equal(got, want) {
			t.Errorf("week %d: got %v, want %v", week, got, want)
		}
	}
	if !strings.Contains(notes, "violates the row one") {
		t.Errorf("the notes are %q", notes)
	}
}
