package study

import (
	"github.com/espalier-ops/espalier/solvercore/optimize/auto"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
)

// maxExplained is how many of the goal's outputs get a list of the inputs that matter.
const maxExplained = 8

// explain says which inputs matter to each output that the goal names, where there are enough evaluations to tell.
func explain(history *search.History) (all []report.Importance) {
	metrics := history.Metrics()
	for _, metric := range metrics[:min(len(metrics), maxExplained)] {
		importance := report.Importance{Output: metric}
		for _, share := range auto.Importance(history, metric) {
			if rounded := kind.Rounded(share.Share, 3); rounded != nil {
				importance.Inputs = append(importance.Inputs, report.InputShare{Input: share.Input, Share: *rounded})
			}
		}
		if importance.Inputs != nil {
			all = append(all, importance)
		}
	}
	return all
}
