// Package allowed lists the SCIP parameters that a policy may set. They steer the search and cannot change
// its answer: none is a tolerance, a limit or a path.
package allowed

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

const (
	plugin  = `[a-z0-9_]+`
	whole   = `-?[0-9]{1,9}`
	decimal = `[0-9]{1,9}(\.[0-9]{1,17})?`
	boolean = `(?i:true|false)`
	letter  = `[a-z]`
)

// patterns pairs names with the values that they may take.
var patterns = [][2]string{
	{`(separating|heuristics|presolving)/emphasis`, `default|aggressive|fast|off`},
	{`separating/(max(rounds|stallrounds|cuts)(root)?|poolfreq)`, whole},
	{`(separating|heuristics|propagating)/` + plugin + `/freq`, whole},
	{`constraints/` + plugin + `/(sepafreq|sepacardfreq|max(rounds|sepacuts)(root)?)|` + scip.LazyRows, whole},
	{`presolving/(maxrestarts|(` + plugin + `/)?maxrounds)`, whole},
	{`propagating/(maxrounds(root)?|` + plugin + `/maxprerounds)`, whole},
	{`branching/` + plugin + `/priority`, whole},
	{`branching/relpscost/(sbiterofs|initcand|inititer|maxlookahead|maxproprounds)`, whole},
	{`branching/relpscost/((min|max)reliable|sbiterquot|(conflict|conflictlength|inference|cutoff|pscost)weight)`, decimal},
	{`branching/scorefunc|nodeselection/childsel|estimation/restarts/restartpolicy`, letter},
	{`branching/preferbinary`, boolean},
	{`nodeselection/` + plugin + `/stdpriority`, whole},
	{`conflict/(enable|useprop|usesb|usepseudo)`, boolean},
	{`conflict/use(inflp|boundlp)`, letter},
	{`lp/(pricing|initalgorithm|resolvealgorithm)`, letter},
	{`conflict/(fuip|reconv)levels|lp/solvefreq`, whole},
	{`conflict/maxvarsfac`, decimal},
	{`misc/usesymmetry`, whole},
}

type rule struct{ name, value *regexp.Regexp }

var rules = sync.OnceValue(func() []rule {
	compiled := make([]rule, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = rule{regexp.MustCompile(`^(?:` + pattern[0] + `)$`), regexp.MustCompile(`^(?:` + pattern[1] + `)$`)}
	}
	return compiled
})

// Check returns an error that names the first parameter that is not listed, or whose value has the wrong form.
func Check(params driver.Params) error {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		i := slices.IndexFunc(rules(), func(r rule) bool { return r.name.MatchString(name) })
		if i < 0 {
			return fmt.Errorf("a policy may not set the SCIP parameter %q", name)
		}
		if !rules()[i].value.MatchString(params[name]) {
			return fmt.Errorf("%q is not a value for the SCIP parameter %s", params[name], name)
		}
	}
	return nil
}
