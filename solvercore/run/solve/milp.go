package solve

import (
	"context"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
)

// solverFor returns the engines that a spec allows.
func solverFor(spec *v1alpha1.SolveJobSpec) driver.Solver {
	return engines.Auto.Only(string(spec.Engine))
}

// preloadEngine loads the leading engine's library while the model is read. A solve reports any fault.
func preloadEngine(spec *v1alpha1.SolveJobSpec) {
	if spec.Engine != v1alpha1.EngineJobShop {
		go solverFor(spec).Engines[0].Version() //nolint:errcheck // see above
	}
}

// solveMILP solves a model that the user gave as one.
func solveMILP(ctx context.Context, r request, model *milp.Model) (answer, error) {
	describeModel(r, model)
	start, err := readStart(r, model)
	if err != nil {
		return answer{}, err
	}
	var log *keptLog
	if r.spec.Log {
		log = keepLog(&r)
	}
	result, err := runMILP(ctx, r, model, start, milpExchange(r, model))
	if err != nil {
		return answer{}, err
	}
	if result.Status == milp.Infeasible {
		result.Conflict = explainInfeasible(ctx, r, model, result.Elapsed)
	}
	found, err := milpAnswer(model, result)
	if log != nil {
		found.extras = append(found.extras, answerFile{LogFile, log.text.Bytes()})
	}
	return found, err
}

// exchange converts between a MILP's values and the solutions of the user's own problem.
type exchange struct {
	incumbent func(values []float64)
	decode    func(text []byte) ([]float64, error)
	// duals says that the rows are the user's own, so that their duals mean something.
	duals bool
}

// runMILP runs the MILP engine under the request's policy. A job shop's Manne model comes through here too.
func runMILP(ctx context.Context, r request, model *milp.Model, start []float64, solutions exchange) (milp.Result, error) {
	options := driver.Options{Limits: r.limits(), Threads: kind.Threads(r.spec.Threads), Seed: r.spec.Seed, Start: start, Progress: r.observe}
	options.Incumbent, options.Offers = solutions.incumbent, decodeOffers(ctx, r.offers, solutions.decode)
	options.Exact, options.Duals, options.Log = r.spec.Exact, solutions.duals, r.engineLog
	options.UserParams = driver.Params{}
	for name, value := range r.spec.Parameters {
		options.UserParams[name] = string(value)
	}
	use := &policy.Use{}
	if vary(&options, solverFor(r.spec), r.helper, r.policy != nil) {
		use = r.policy.Apply(solverFor(r.spec), model, &options)
		describePolicy(r, use.Applied)
	}
	result, err := solveModel(ctx, r, model, options)
	for _, note := range use.Notes {
		r.note("%s", note)
	}
	r.update(func(figures *v1alpha1.SolveReport) {
		figures.Engine, figures.Exact = v1alpha1.Engine(result.Engine), result.Exact
		if r.policy != nil && !r.resumed && err == nil {
			figures.Slowdown = slowdown(r.policy, result.Outcome)
		}
		if options.NewBrancher != nil {
			figures.PolicyDecisions = new(use.Decisions.Load())
		}
	})
	return result, err
}

// slowdown is a solve's time over that which the policy's trials measured. It is nil if they measured none, or if
// the solve was stopped too early to tell.
func slowdown(p *policy.Policy, outcome milp.Outcome) *float64 {
	const shift = 0.1 // seconds, so that the noise of very short solves raises no alarm
	promised, known := p.Promise()
	ratio := (outcome.Elapsed.Seconds() + shift) / (promised + shift)
	if !known || (ratio < 1 && !outcome.Status.Finished()) {
		return nil
	}
	return kind.Significant(ratio)
}
