package run

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/espalier-ops/espalier/api/wire"
)

func TestCheckClaims(t *testing.T) {
	root := fstest.MapFS{
		"claims/new/lost+found": {Mode: fs.ModeDir},
		"claims/data/plans.csv": {},
		"claims/data/open":      {Mode: fs.ModeDir},
	}
	for name, test := range map[string]struct {
		output, claim string
		open, empty   []string
		words         string
	}{
		"a new claim":             {"pvc://new/out", "new", nil, []string{"new"}, "empty"},
		"a new volume":            {"s3://out", "new", nil, []string{"new"}, "empty"},
		"a new claim that's open": {"pvc://new/out", "new", []string{"/claims/new"}, nil, ""},
		"other data":              {"pvc://data/out", "data", nil, nil, "spec.pod.fsGroup"},
		"an open folder in it":    {"pvc://data/open/weekly", "data", []string{"/claims/data/open"}, nil, ""},
		"data that's only read":   {"s3://out", "data", nil, nil, ""},
	} {
		task := &wire.Task{Output: test.output, WritableClaims: map[string]string{test.claim: "/claims/" + test.claim}}
		got := checkClaims(task, root, func(folder string) bool { return slices.Contains(test.open, folder) })
		if (got == nil) != (test.words == "") || got != nil && (!slices.Equal(got.EmptyClaims, test.empty) || !strings.Contains(got.Message, test.words)) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
