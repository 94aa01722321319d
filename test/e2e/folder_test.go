//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/generate"
)

// setCover gives a member of that family as MPS.
func (s space) setCover(size string, index int) string {
	instance, err := generate.New("setcover", size, 1, index)
	must(s, err)
	var text strings.Builder
	must(s, instance.Write(&text))
	return text.String()
}

// optima reads a finished folder's table, and fails unless each model has a proof.
func (s space) optima(job v1alpha1.Resource) map[string]float64 {
	s.Helper()
	var table wire.ModelTable
	must(s, json.Unmarshal(s.artifacts(job)[wire.ModelsFile], &table))
	optima := map[string]float64{}
	for _, model := range table.Models {
		if model.Result != "Optimal" {
			s.Fatalf("%s of %s is %s: %s", model.Name, reference(job), model.State, model.Message)
		}
		optima[model.Name] = *model.Objective
	}
	return optima
}

// folderWorkload shares a folder's models between two pods, which also fill a history. An unbroken run gives the optima.
func folderWorkload(s space, common string) *workload {
	const models = 8
	folder := s.namespace + "/models/"
	for i := range models {
		writeS3(s, fmt.Sprintf("%s%d.mps", folder, i), s.setCover("200x400", i))
	}
	source := fmt.Sprintf("model: {uri: %q}", s3URI(folder))
	unbroken := start[v1alpha1.SolveJob](s, "unbroken-folder", source, inS3(), `engine: highs`)
	s.awaitSuccess(unbroken)
	want := s.optima(unbroken)
	historyOf := func(name string) string { return path.Join(s.namespace, "history", name) + "/" }
	return &workload{
		start: func(name string) v1alpha1.Resource {
			return start[v1alpha1.SolveJob](s, name, source, inS3(), common, fmt.Sprintf("engine: scip, pods: 2, history: {uri: %q}", s3URI(historyOf(name))))
		},
		check: func(job v1alpha1.Resource, _ int) {
			got := s.optima(job)
			for name, optimum := range want {
				if found, listed := got[name]; !listed || math.Abs(found-optimum) > 1e-6 {
					s.Errorf("%s gives %v for %s, and an unbroken run %v", reference(job), found, name, optimum)
				}
			}
			s.fetch(job) // which checks each model's files against their digests
			history := s.listS3(historyOf(job.GetName()))
			delete(history, ".espalier")
			if len(want) != models || len(history) != 2*models {
				s.Errorf("for %d models, the history of %s holds %v", len(want), reference(job), history)
			}
		},
	}
}
