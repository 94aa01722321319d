package highs

import (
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
			driver.Level("off", -0.2, "mip_heuristic_effort=0", noJump, noReducedCost, noRENS, noRINS),
			driver.Level("RINS", -0.15, noJump, noReducedCost, noRENS),
		},
		SubMIP: driver.ParseParams(noJump, noReducedCost, noRENS, noRINS,
			"mip_pscost_minreliable=0 mip_allow_restart=false mip_detect_symmetry=false mip_allow_cut_separation_at_nodes=false"),
		HeuristicsPrefix: "mip_heuristic_",
		Allowed:          allowed,
	}
})

const (
	noJump        = "mip_heuristic_run_feasibility_jump=false"
	noReducedCost = "mip_heuristic_run_root_reduced_cost=false"
	noRENS        = "mip_heuristic_run_rens=false"
	noRINS        = "mip_heuristic_run_rins=false"
	// probingRule is the bit of HiGHS's kPresolveRuleProbing.
	probingRule = "32768"
)

func factors() []factor.Factor {
	return []factor.Factor{
		factor.Of("heuristics", 0.25,
			driver.Level("no reduced-cost search", -0.05, noJump, noReducedCost),
			driver.Level("no RENS", 0, noJump, noRENS),
			driver.Level("RINS", 0, noJump, noReducedCost, noRENS),
			driver.Level("no sub-MIPs", 0.1, noReducedCost, noRENS, noRINS),
			driver.Level("aggressive", 0.1, "mip_heuristic_effort=0.3")),
		factor.Of("branching", 0.25,
			driver.Level("pseudocosts", -0.05, "mip_pscost_minreliable=0"),
			driver.Level("light strong", -0.1, "mip_pscost_minreliable=2")),
		factor.Of("restarts", 0.15,
			driver.Level("off", 0, "mip_allow_restart=false")),
		factor.Of("cuts", 0.2,
			driver.Level("root", -0.05, "mip_allow_cut_separation_at_nodes=false")),
		factor.Of("cut pool", 0.15,
			driver.Level("small", 0, "mip_pool_soft_limit=500")),
		factor.Of("presolving", 0.15,
			driver.Level("no probing", 0.05, "presolve_rule_off="+probingRule),
			driver.Level("off", 0.3, "presolve=off").Masking("restarts")),
		factor.Of("symmetry", 0.08,
			driver.Level("off", 0, "mip_detect_symmetry=false")),
	}
}

var portfolio = []map[string]string{
	{},
	{"heuristics": "no reduced-cost search", "branching": "pseudocosts", "cuts": "root"},
}

var allowed = []driver.Allowed{
	{Names: `mip_heuristic_run_[a-z_]+|mip_allow_(restart|cut_separation_at_nodes)|mip_detect_symmetry`, Values: `true|false`},
	{Names: `mip_heuristic_effort`, Values: `[01](\.[0-9]{1,17})?`},
	{Names: `mip_pscost_minreliable|mip_(pool_soft|pool_age|lp_age)_limit`, Values: `[0-9]{1,9}`},
	{Names: `presolve`, Values: `on|off`},
	{Names: `presolve_rule_off`, Values: probingRule},
}
