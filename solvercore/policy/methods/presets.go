package methods

import (
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
)

// presets each suit one kind of slow model. The likely quick ones lead, as they cap the others' time.
var presets = []train.Preset{
	// Cuts close most of the gap.
	{Engine: "highs"},
	// The first LP is nearly as good as any, so the tree should begin early.
	{Engine: "scip", Choice: factor.Choice{
		"settings/scip/cuts": "five rounds", "settings/scip/branching": "short strong",
		"settings/scip/restarts": "off", "settings/scip/presolving": "fast", "start/recipe": "relaxation",
	}},
	// The incumbent lags.
	{Engine: "highs", Choice: factor.Choice{"neighbourhoods/search": "on"}},
}
