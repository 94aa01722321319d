//go:build e2e

package e2e

import (
	"bytes"
	_ "embed"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

//go:embed testdata/evaluator.sh
var evaluatorScript string

// shellImage runs as root by default, and has neither certificates nor anything of Espalier's.
const shellImage = "localhost/e2e/shell:1"

// shaft is the design problem that the script evaluates.
const shaft = `
  catalog: {inline: "bore\n25\n10\n40\n15\n"},
  variables: [{name: x, min: -2, max: 4}],
  evaluator: {image: "` + shellImage + `", command: [sh, evaluator.sh], files: [{configMap: {name: evaluator, key: evaluator.sh}}]},
  workers: 1`

// pausing makes each evaluation take some time, and no CPU.
func pausing(seconds float64) string { return fmt.Sprintf(`evaluator: {env: {PAUSE: "%g"}}`, seconds) }

// table checks that a result has a row for each evaluation, in order, with the objective that its inputs give.
func (s space) table(resource v1alpha1.Resource, evaluations int) []byte {
	s.Helper()
	text := s.artifacts(resource)["evaluations.csv"]
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	must(s, err)
	if len(rows) != 1+evaluations {
		s.Fatalf("%s has %d rows below its header, want %d", reference(resource), len(rows)-1, evaluations)
	}
	for i, row := range rows[1:] {
		cell := func(column string) float64 {
			value, err := strconv.ParseFloat(row[slices.Index(rows[0], column)], 64)
			must(s, err)
			return value
		}
		if want := cell("bore") + math.Pow(cell("x")-1, 2); row[0] != strconv.Itoa(i+1) || math.Abs(cell("objective")-want) > 1e-9 {
			s.Fatalf("row %d of %s is %q under %q, want the objective %v", i+1, reference(resource), row, rows[0], want)
		}
	}
	return text
}

// tally is a volume on which the evaluator itself notes each request that it answers.
type tally struct {
	space
	claim *corev1.PersistentVolumeClaim
}

func (s space) newTally() tally {
	needOwnCluster(s)
	return tally{s, s.createClaim("tally", "local")}
}

// of is the part of a resource's spec that has its evaluations noted.
func (tally) of(name string) string {
	return fmt.Sprintf(`evaluator: {env: {TALLY: /tally/%s}}, pod: {volumes: [{mountPath: /tally, claim: tally}]}`, name)
}

// checkRepeats fails unless each evaluation was answered, and no more than a number of answers were repeats.
func (t tally) checkRepeats(resource v1alpha1.Resource, evaluations, limit int) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(t.volumePath(t.claim), resource.GetName()))
	must(t, err)
	answered := strings.Fields(string(text))
	distinct := len(slices.Compact(slices.Sorted(slices.Values(answered))))
	if repeats := len(answered) - distinct; distinct != evaluations || repeats > limit {
		t.Errorf("%s: %d evaluations and %d repeats, want %d and at most %d: %v", reference(resource), distinct, repeats, evaluations, limit, answered)
	} else {
		t.Logf("%s: %d evaluations and %d repeats", reference(resource), distinct, repeats)
	}
}
