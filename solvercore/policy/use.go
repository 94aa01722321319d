package policy

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// wideGap is the gap limit from which threads race, and do not divide a tree: such a solve mostly waits for a good
// solution, which different tries find sooner.
const wideGap = 0.001

// Use is a policy at work in one solve. Parts set the solve up through it, and it says afterwards what they did.
type Use struct {
	Model *milp.Model
	// Options are the solve's. Parts set parameters through [Use.SetParams], and root heuristics through [Use.AtRoot].
	Options *driver.Options
	// Applied lists the kinds of the parts that took effect, after [EngineKind] if the policy changed the engine.
	Applied []string
	// Notes say why the policy, or a part of it, was not applied. They are complete once the solve has ended.
	Notes []string
	// Decisions counts the branchings that a part has chosen.
	Decisions atomic.Int64
	// Findings are what parts have learned in this solve, by their kinds. Training passes them to the parts' learners.
	Findings map[string]func() ([]byte, error)

	// engine is the policy's, or nil if it cannot lead this solve, for the reason in passedOver.
	engine     driver.Engine
	passedOver error
	// params are the parts', and callers those that the options already had, which take precedence.
	params, callers driver.Params
	// afterStart join the parts' parameters once the root heuristics have run.
	afterStart driver.Params
	heuristics []func(driver.Root)
	// countsOnStart says that the parameters were chosen with a solution in hand.
	countsOnStart bool
}

// Apply sets up the options of one solve to follow the policy. Parameters that they already set are kept.
// For a model unlike those that the policy was trained on, it changes nothing.
func (p *Policy) Apply(solver driver.Solver, model *milp.Model, options *driver.Options) *Use {
	use := &Use{Model: model, Options: options, Findings: map[string]func() ([]byte, error){}, params: driver.Params{}, callers: options.Params}
	if p.Untrained() {
		use.note("the policy changes nothing, as its training found nothing faster")
		return use
	}
	if mismatch := p.TrainedOn.Profile.mismatch(model); mismatch != "" {
		use.note("the policy stepped aside, as the model is unlike its family: %s", mismatch)
		return use
	}
	use.engine, use.passedOver = leader(solver, p.Engine, model, options)
	if use.engine != nil {
		options.Engine = p.Engine
		if p.Engine != solver.Engines[0].Name() {
			use.Applied = append(use.Applied, EngineKind)
		}
	} else if len(p.Parts) == 0 {
		use.note("the policy went unused, as %v", use.passedOver)
	}
	for _, part := range p.Parts {
		if err := part.Apply(use); err != nil {
			use.note("the policy's %s went unused, as %v", part.Kind(), err)
		} else {
			use.Applied = append(use.Applied, part.Kind())
		}
	}
	use.finish()
	return use
}

// leader returns a policy's engine, or why it cannot lead a solve.
func leader(solver driver.Solver, name string, model *milp.Model, options *driver.Options) (driver.Engine, error) {
	engine := solver.Engine(name)
	if engine == nil || options.Engine != "" && options.Engine != name {
		return nil, fmt.Errorf("it is for the engine %s, and another was asked for", name)
	}
	if err := engine.Supports(driver.Request{Model: model, Params: options.Params}); err != nil {
		return nil, fmt.Errorf("it is for %s, and %w", engine.Title(), err)
	}
	if _, err := engine.Version(); err != nil {
		return nil, errors.New(engine.Title() + " is not installed")
	}
	return engine, nil
}

// NeedEngine returns nil if the policy's own engine leads the solve, and otherwise why it does not.
func (u *Use) NeedEngine() error { return u.passedOver }

// SetParams sets parameters of the policy's engine. They have no effect if another engine leads.
func (u *Use) SetParams(params driver.Params) { maps.Copy(u.params, params) }

// SetParamsAfterStart is [Use.SetParams] for the main search alone. Root heuristics solve their sub-MIPs without them.
func (u *Use) SetParamsAfterStart(params driver.Params) { u.afterStart = params }

// CountOnStart declares that the policy's parameters were chosen with a solution in hand. If the main search has none,
// the engine's default heuristics come back. A part calls it even when it goes unused.
func (u *Use) CountOnStart() { u.countsOnStart = true }

// AtRoot adds a heuristic that runs before the main search, after those of earlier parts.
func (u *Use) AtRoot(heuristic func(driver.Root)) { u.heuristics = append(u.heuristics, heuristic) }

func (u *Use) note(format string, args ...any) {
	u.Notes = append(u.Notes, fmt.Sprintf(format, args...))
}

// finish hands what the parts have asked for to the options.
func (u *Use) finish() {
	if len(u.heuristics) > 0 || u.countsOnStart {
		u.Options.RootHeuristic = u.runRoot
	}
	if u.engine == nil {
		return
	}
	u.Options.Params = u.mergedParams()
	sharesTree := driver.TuningOf(u.engine).SharesTree
	u.Options.ShareTree = sharesTree != nil && sharesTree(u.Options.Params) && u.Options.Limits.Gap < wideGap
}

func (u *Use) mergedParams() driver.Params {
	merged := maps.Clone(u.params)
	maps.Copy(merged, u.callers)
	return merged
}

func (u *Use) runRoot(root driver.Root) {
	for _, heuristic := range u.heuristics {
		heuristic(root)
	}
	if u.engine == nil {
		return
	}
	maps.Copy(u.params, u.afterStart)
	if u.countsOnStart && root.Incumbent() == nil && u.restoreHeuristics() {
		u.note("the policy gave no solution to start from, so %s's default heuristics ran", u.engine.Title())
	}
	root.SetParams(u.mergedParams())
}

// restoreHeuristics takes back what the policy has set of the engine's heuristics. It reports whether there was anything.
func (u *Use) restoreHeuristics() bool {
	prefix, before := driver.TuningOf(u.engine).HeuristicsPrefix, len(u.params)
	maps.DeleteFunc(u.params, func(name, _ string) bool { return strings.HasPrefix(name, prefix) })
	return len(u.params) < before
}
