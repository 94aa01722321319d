package scip

import (
	"strings"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/factor"
)

var _ driver.Tunable = Engine{}

// Tuning implements [driver.Tunable].
func (Engine) Tuning() *driver.Tuning { return tuning() }

var tuning = sync.OnceValue(func() *driver.Tuning {
	return &driver.Tuning{
		Factors:   factors(),
		Portfolio: portfolio,
		AfterStart: []factor.Level{
			driver.Level("off", -0.1, "heuristics/emphasis=off"),
			driver.Level("rounding", -0.2, never("heuristics", dives+" "+subMIPs)),
		},
		SubMIP: driver.ParseParams("separating/emphasis=fast separating/maxroundsroot=5 separating/maxrounds=0 heuristics/emphasis=fast",
			"presolving/emphasis=fast presolving/maxrestarts=0 branching/pscost/priority=99999 misc/usesymmetry=0"),
		HeuristicsPrefix: "heuristics/",
		// With no LP, each thread would have to learn the others' clauses again.
		SharesTree: func(params driver.Params) bool { return params["lp/solvefreq"] != "-1" },
		Allowed:    allowed,
	}
})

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
	dives           = "adaptivediving conflictdiving distributiondiving farkasdiving feaspump fracdiving guideddiving " +
		"linesearchdiving objpscostdiving pscostdiving rootsoldiving veclendiving"
	subMIPs     = "alns crossover gins lpface rens rins"
	oneClause   = "conflict/fuiplevels=1 conflict/reconvlevels=0 conflict/maxvarsfac=1"
	depthFirst  = "nodeselection/restartdfs/stdpriority=999999"
	reliability = " branching/relpscost/"
	noStrong    = reliability + "minreliable=0" + reliability + "maxreliable=0"
	lightStrong = reliability + "maxreliable=1" + reliability + "maxlookahead=4" + reliability + "maxproprounds=0"
	// Lazy rows come back through their constraint handlers' separation, which must then run at every node until none is violated.
	lazy = "separating/maxcuts=2000 separating/maxstallrounds=-1 separating/maxstallroundsroot=-1 constraints/varbound/sepafreq=1 " +
		"constraints/linear/sepafreq=1 constraints/setppc/sepafreq=1 constraints/logicor/sepafreq=1 constraints/knapsack/sepafreq=1 " +
		"constraints/knapsack/sepacardfreq=-1 constraints/linear/maxrounds=-1 constraints/linear/maxsepacuts=2000 " + LazyRows
)

func factors() []factor.Factor {
	// Where the LP bound is weak, as with big-M orderings, propagation and conflict learning do better alone.
	noLP := driver.Level("none", 0.5, "lp/solvefreq=-1 separating/emphasis=off heuristics/emphasis=off", depthFirst, oneClause)
	noLP.NoLP = true
	return []factor.Factor{
		factor.Of("relaxation", 0.7,
			noLP.Masking("cuts", "separators", "branching", "heuristics", "heuristics after a start", "conflicts", "nodes", "pricing"),
			// Many models are mostly short rows, such as x <= y, of which few are ever tight.
			driver.Level("lazy pairs", 0, "separating/emphasis=off", lazy+"=2").Masking("cuts", "separators"),
			driver.Level("lazy triples", 0.2, "separating/emphasis=off", lazy+"=3").Masking("cuts", "separators"),
			driver.Level("lazy pairs and cuts", 0.3, "separating/emphasis=fast", lazy+"=2").Masking("cuts")),
		factor.Of("cuts", 0.5,
			driver.Level("off", -0.3, "separating/emphasis=off").Masking("separators"),
			driver.Level("one round", -0.3, "separating/maxroundsroot=1 separating/maxrounds=0"),
			driver.Level("five rounds", -0.3, "separating/maxroundsroot=5 separating/maxrounds=0"),
			driver.Level("root", -0.1, "separating/maxroundsroot=25 separating/maxstallroundsroot=3 separating/maxrounds=0"),
			driver.Level("fast", -0.1, "separating/emphasis=fast")),
		factor.Of("separators", 0.15,
			driver.Level("no aggregation", 0, never("separating", aggregationCuts)),
			driver.Level("no tableau", 0, never("separating", tableauCuts)),
			driver.Level("cheap", 0, never("separating", aggregationCuts+" "+tableauCuts+" zerohalf rapidlearning"))),
		factor.Of("branching", 0.3,
			driver.Level("pseudocosts", 0, "branching/pscost/priority=99999"),
			driver.Level("no strong", 0, noStrong),
			driver.Level("light strong", -0.1, lightStrong),
			driver.Level("short strong", -0.2, lightStrong+reliability+"inititer=10"+reliability+"initcand=10"),
			driver.Level("conflicts", 0.2, noStrong+reliability+"conflictweight=1"),
			driver.Level("inference", 0.3, "branching/inference/priority=99999")),
		factor.Of("heuristics", 0.25,
			driver.Level("fast", -0.1, "heuristics/emphasis=fast"),
			driver.Level("off", 0, "heuristics/emphasis=off"),
			driver.Level("aggressive", 0.3, "heuristics/emphasis=aggressive"),
			driver.Level("no dives", 0, never("heuristics", dives)),
			driver.Level("no sub-MIPs", -0.05, never("heuristics", subMIPs)),
			driver.Level("rounding", -0.2, never("heuristics", dives+" "+subMIPs))),
		factor.Of("restarts", 0.15,
			driver.Level("off", -0.05, "presolving/maxrestarts=0 estimation/restarts/restartpolicy=n")),
		factor.Of("presolving", 0.15,
			driver.Level("fast", 0, "presolving/emphasis=fast"),
			driver.Level("off", 0.25, "presolving/emphasis=off")),
		factor.Of("conflicts", 0.15,
			driver.Level("off", -0.05, "conflict/enable=false"),
			driver.Level("propagation", 0, "conflict/useinflp=o conflict/useboundlp=o conflict/usesb=false"),
			driver.Level("one long clause", 0, oneClause)),
		factor.Of("nodes", 0.15,
			driver.Level("best bound", 0.05, "nodeselection/bfs/stdpriority=999999"),
			driver.Level("depth first", 0.15, depthFirst)),
		factor.Of("children", 0.08,
			driver.Level("up", 0.03, "nodeselection/childsel=u"),
			driver.Level("LP value", 0.03, "nodeselection/childsel=l")),
		factor.Of("propagation", 0.08,
			driver.Level("one round", 0.03, "propagating/maxrounds=1")),
		factor.Of("pricing", 0.1,
			driver.Level("quick steepest edge", 0.03, "lp/pricing=q"),
			driver.Level("devex", 0.05, "lp/pricing=d")),
		factor.Of("symmetry", 0.08,
			driver.Level("off", 0, "misc/usesymmetry=0")),
	}
}

var portfolio = []map[string]string{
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

const (
	anyPlugin  = `[a-z0-9_]+`
	anyWhole   = `-?[0-9]{1,9}`
	anyDecimal = `[0-9]{1,9}(\.[0-9]{1,17})?`
	anySwitch  = `(?i:true|false)`
	anyLetter  = `[a-z]`
)

var allowed = []driver.Allowed{
	{Names: `(separating|heuristics|presolving)/emphasis`, Values: `default|aggressive|fast|off`},
	{Names: `separating/(max(rounds|stallrounds|cuts)(root)?|poolfreq)`, Values: anyWhole},
	{Names: `(separating|heuristics|propagating)/` + anyPlugin + `/freq`, Values: anyWhole},
	{Names: `constraints/` + anyPlugin + `/(sepafreq|sepacardfreq|max(rounds|sepacuts)(root)?)|` + LazyRows, Values: anyWhole},
	{Names: `presolving/(maxrestarts|(` + anyPlugin + `/)?maxrounds)`, Values: anyWhole},
	{Names: `propagating/(maxrounds(root)?|` + anyPlugin + `/maxprerounds)`, Values: anyWhole},
	{Names: `branching/` + anyPlugin + `/priority`, Values: anyWhole},
	{Names: `branching/relpscost/(sbiterofs|initcand|inititer|maxlookahead|maxproprounds)`, Values: anyWhole},
	{Names: `branching/relpscost/((min|max)reliable|sbiterquot|(conflict|conflictlength|inference|cutoff|pscost)weight)`, Values: anyDecimal},
	{Names: `branching/scorefunc|nodeselection/childsel|estimation/restarts/restartpolicy`, Values: anyLetter},
	{Names: `branching/preferbinary|conflict/(enable|useprop|usesb|usepseudo)`, Values: anySwitch},
	{Names: `nodeselection/` + anyPlugin + `/stdpriority`, Values: anyWhole},
	{Names: `conflict/use(inflp|boundlp)|lp/(pricing|initalgorithm|resolvealgorithm)`, Values: anyLetter},
	{Names: `conflict/(fuip|reconv)levels|lp/solvefreq|misc/usesymmetry`, Values: anyWhole},
	{Names: `conflict/maxvarsfac`, Values: anyDecimal},
}
