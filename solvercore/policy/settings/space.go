package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

// factor is a part of SCIP that can be set in several ways. Two factors set one parameter only if one masks the other.
type factor struct {
	name string
	// spread is how much its levels tend to differ, as a standard deviation of log time.
	spread float64
	levels []level // the first is SCIP's default
}

type level struct {
	name string
	// hunch is the change in log time to expect before any run. It keeps the search off long shots while data is scarce.
	hunch  float64
	params driver.Params
}

var byDefault = level{name: "default"}

// set reads "name=value name=value".
func set(assignments ...string) driver.Params {
	params := driver.Params{}
	for assignment := range strings.FieldsSeq(strings.Join(assignments, " ")) {
		name, value, _ := strings.Cut(assignment, "=")
		params[name] = value
	}
	return params
}

// never switches plug-ins of one kind off.
func never(kind, names string) string {
	var assignments []string
	for name := range strings.FieldsSeq(names) {
		assignments = append(assignments, kind+"/"+name+"/freq=-1")
	}
	return strings.Join(assignments, " ")
}

const (
	aggregationCuts = "aggregation cmir flowcover knapsackcover"
	tableauCuts     = "gomory gomorymi strongcg"
	dives           = "adaptivediving conflictdiving distributiondiving farkasdiving feaspump fracdiving guideddiving linesearchdiving objpscostdiving pscostdiving rootsoldiving veclendiving"
	subMIPs         = "alns crossover gins lpface rens rins"
	oneClause       = "conflict/fuiplevels=1 conflict/reconvlevels=0 conflict/maxvarsfac=1"
	pseudocosts     = "branching/pscost/priority=99999"
	reliability     = " branching/relpscost/"
	noStrong        = reliability + "minreliable=0" + reliability + "maxreliable=0"
	// Lazy rows come back through their constraint handlers' separation, which must then run at every node until none is broken.
	lazy = "separating/maxcuts=2000 separating/maxstallrounds=-1 separating/maxstallroundsroot=-1 constraints/varbound/sepafreq=1 " +
		"constraints/linear/sepafreq=1 constraints/setppc/sepafreq=1 constraints/logicor/sepafreq=1 constraints/knapsack/sepafreq=1 " +
		"constraints/knapsack/sepacardfreq=-1 constraints/linear/maxrounds=-1 constraints/linear/maxsepacuts=2000 " + scip.LazyRows
	lightStrong = reliability + "maxreliable=1" + reliability + "maxlookahead=4" + reliability + "maxproprounds=0"
)

// These factors stand for what training has learned, and a level is searched only once it is offered.
const (
	Network    = "network"
	Everywhere = "everywhere"
	NearRoot   = "near the root"

	Start        = "start"
	Recall       = "recall"
	FixUnanimous = "fix the unanimous"
	FixUsual     = "fix the usual"
	Polish       = "polish"
	Split        = "split"
)

func learned(name string) bool { return name == Network || name == Start }

var factors = []factor{
	{"relaxation", 0.7, []level{
		byDefault,
		// Where the LP bound is weak, as with big-M orderings, propagation and conflict learning do better alone.
		{"none", 0.5, set("lp/solvefreq=-1 separating/emphasis=off heuristics/emphasis=off nodeselection/restartdfs/stdpriority=999999", oneClause)},
		// Many models are mostly short rows, such as x <= y, of which few are ever tight.
		{"lazy pairs", 0, set("separating/emphasis=off", lazy+"=2")},
		{"lazy triples", 0.2, set("separating/emphasis=off", lazy+"=3")},
		{"lazy pairs and cuts", 0.3, set("separating/emphasis=fast", lazy+"=2")},
	}},
	// Below the network, SCIP's own rule would begin its strong branching just where that is worth least.
	{Network, 0.5, []level{byDefault, {Everywhere, -0.2, nil}, {NearRoot, -0.1, set(pseudocosts)}}},
	{Start, 0.4, []level{byDefault, {Recall, -0.05, nil}, {FixUnanimous, 0, nil}, {FixUsual, 0, nil}, {Polish, 0, nil}, {Split, 0, nil}}},
	{"cuts", 0.5, []level{
		byDefault,
		{"off", -0.3, set("separating/emphasis=off")},
		{"one round", -0.3, set("separating/maxroundsroot=1 separating/maxrounds=0")},
		{"five rounds", -0.3, set("separating/maxroundsroot=5 separating/maxrounds=0")},
		{"root", -0.1, set("separating/maxroundsroot=25 separating/maxstallroundsroot=3 separating/maxrounds=0")},
		{"fast", -0.1, set("separating/emphasis=fast")},
	}},
	{"separators", 0.15, []level{
		byDefault,
		{"no aggregation", 0, set(never("separating", aggregationCuts))},
		{"no tableau", 0, set(never("separating", tableauCuts))},
		{"cheap", 0, set(never("separating", aggregationCuts+" "+tableauCuts+" zerohalf rapidlearning"))},
	}},
	{"branching", 0.3, []level{
		byDefault,
		{"pseudocosts", 0, set(pseudocosts)},
		{"no strong", 0, set(noStrong)},
		{"light strong", -0.1, set(lightStrong)},
		{"short strong", -0.2, set(lightStrong + reliability + "inititer=10" + reliability + "initcand=10")},
		{"conflicts", 0.2, set(noStrong + reliability + "conflictweight=1")},
		{"inference", 0.3, set("branching/inference/priority=99999")},
	}},
	{"heuristics", 0.25, []level{
		byDefault,
		{"fast", -0.1, set("heuristics/emphasis=fast")},
		{"off", 0, set("heuristics/emphasis=off")},
		{"aggressive", 0.3, set("heuristics/emphasis=aggressive")},
		{"no dives", 0, set(never("heuristics", dives))},
		{"no sub-MIPs", -0.05, set(never("heuristics", subMIPs))},
		{"rounding", -0.2, set(never("heuristics", dives+" "+subMIPs))},
	}},
	{"restarts", 0.15, []level{
		byDefault,
		{"off", -0.05, set("presolving/maxrestarts=0 estimation/restarts/restartpolicy=n")},
	}},
	{"presolving", 0.15, []level{
		byDefault,
		{"fast", 0, set("presolving/emphasis=fast")},
		{"off", 0.25, set("presolving/emphasis=off")},
	}},
	{"conflicts", 0.15, []level{
		byDefault,
		{"off", -0.05, set("conflict/enable=false")},
		{"propagation", 0, set("conflict/useinflp=o conflict/useboundlp=o conflict/usesb=false")},
		{"one long clause", 0, set(oneClause)},
	}},
	{"nodes", 0.15, []level{
		byDefault,
		{"best bound", 0.05, set("nodeselection/bfs/stdpriority=999999")},
		{"depth first", 0.15, set("nodeselection/restartdfs/stdpriority=999999")},
	}},
	{"children", 0.08, []level{
		byDefault,
		{"up", 0.03, set("nodeselection/childsel=u")},
		{"LP value", 0.03, set("nodeselection/childsel=l")},
	}},
	{"propagation", 0.08, []level{
		byDefault,
		{"one round", 0.03, set("propagating/maxrounds=1")},
	}},
	{"pricing", 0.1, []level{
		byDefault,
		{"quick steepest edge", 0.03, set("lp/pricing=q")},
		{"devex", 0.05, set("lp/pricing=d")},
	}},
	{"symmetry", 0.08, []level{
		byDefault,
		{"off", 0, set("misc/usesymmetry=0")},
	}},
}

// portfolio is what an expert would try first, with the likely quick ones in front, since they set the others' cap.
var portfolio = []Choice{
	{"cuts": "off"},
	{"cuts": "five rounds"},
	{"cuts": "off", "branching": "short strong", "heuristics": "rounding", "conflicts": "off"},
	{"relaxation": "lazy pairs", "branching": "light strong", "heuristics": "rounding", "restarts": "off", "presolving": "fast"},
	{"relaxation": "none", "presolving": "fast"},
	{"cuts": "off", "branching": "pseudocosts"},
	{"cuts": "one round", "branching": "short strong", "heuristics": "fast", "restarts": "off", "conflicts": "off"},
	{"cuts": "root", "branching": "short strong", "heuristics": "aggressive"},
	{},
}

// Choice names a level for some factors. The others stay at SCIP's default.
type Choice map[string]string

// level returns the index of the choice's level of a factor.
func (c Choice) level(f factor) int {
	return max(slices.IndexFunc(f.levels, func(l level) bool { return l.name == c[f.name] }), 0)
}

// With returns a copy of the choice with one factor at another level.
func (c Choice) With(factor, level string) Choice {
	changed := Choice{}
	maps.Copy(changed, c)
	changed[factor] = level
	return changed
}

// Params returns the parameters that the choice sets.
func (c Choice) Params() driver.Params {
	params := driver.Params{}
	for _, f := range factors {
		maps.Copy(params, f.levels[c.level(f)].params)
	}
	return params
}

// UsesLP reports whether nodes solve LPs under the choice. If they do not, a branching network is never asked.
func (c Choice) UsesLP() bool { return c["relaxation"] != "none" }

// masks lists the factors that a level overrides or leaves with nothing to do. They stay at their defaults, rather than
// be judged on noise. A factor masks only later ones.
var masks = map[[2]string][]string{
	{"relaxation", "none"}:                {Network, "cuts", "separators", "branching", "heuristics", "conflicts", "nodes", "pricing"},
	{"relaxation", "lazy pairs"}:          {"cuts", "separators"},
	{"relaxation", "lazy triples"}:        {"cuts", "separators"},
	{"relaxation", "lazy pairs and cuts"}: {"cuts"},
	{Network, Everywhere}:                 {"branching"},
	{Network, NearRoot}:                   {"branching"},
	{"cuts", "off"}:                       {"separators"},
}

// A vector of effects has one entry for each level of each factor. firstLevels holds where each factor's entries begin.
var firstLevels = func() (firsts []int) {
	next := 0
	for _, f := range factors {
		firsts, next = append(firsts, next), next+len(f.levels)
	}
	return firsts
}()

// positions returns where the choice's levels are in a vector of effects.
func (c Choice) positions() []int {
	positions := make([]int, len(factors))
	for k, f := range factors {
		positions[k] = firstLevels[k] + c.level(f)
	}
	return positions
}

// cheapest returns the choice with the least sum of effects. A level must beat its factor's default by the margin,
// which is given both positions. Of the learned levels, it takes only those offered.
func cheapest(effects []float64, offered []string, margin func(level, standard int) float64) Choice {
	choice, gains := Choice{}, map[string]float64{}
	for k, f := range slices.Backward(factors) {
		first, best := firstLevels[k], 0.0
		for at, l := range f.levels {
			if learned(f.name) && !slices.Contains(offered, l.name) {
				continue
			}
			gain := effects[first] - effects[first+at]
			net := gain - margin(first+at, first)
			for _, masked := range masks[[2]string{f.name, l.name}] {
				net -= gains[masked]
			}
			if net > best {
				choice[f.name], gains[f.name], best = l.name, gain, net
			}
		}
		for _, masked := range masks[[2]string{f.name, choice[f.name]}] {
			delete(choice, masked)
			delete(gains, masked)
		}
	}
	return choice
}
