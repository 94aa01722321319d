package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Solve is the details of a solve's record.
type Solve struct {
	Curve []Bounds `json:"curve"`
}

// Bounds are the incumbent and the bound from a moment on.
type Bounds struct {
	Seconds   float64  `json:"seconds"`
	Objective *float64 `json:"objective,omitempty"`
	Bound     *float64 `json:"bound,omitempty"`
}

type solveStatus struct {
	Objective, Bound, Gap *float64
	Nodes                 *int64
	Engine                string
	Exact                 bool
	Policy                *policyUse `json:"appliedPolicy"`
	Conflict              []string
	Model                 *struct {
		Sense                   string
		Rows, Columns, Integers int64
	}
	Models *modelCounts
}

type policyUse struct {
	Name, SHA256 string
	Parts        []string
}

// name tells apart two policies of one file name. It is empty if there was no policy.
func (u *policyUse) name() string {
	if u == nil {
		return ""
	}
	return fmt.Sprintf("%s (%.8s)", u.Name, u.SHA256)
}

func (u *policyUse) describe() string {
	switch {
	case u == nil:
		return "none"
	case len(u.Parts) == 0:
		return u.name() + ", of which nothing applied"
	}
	return fmt.Sprintf("%s: %s", u.name(), strings.Join(u.Parts, ", "))
}

var engineNames = map[string]string{"scip": "SCIP", "highs": "HiGHS", "jobshop": "Espalier's job-shop engine"}

func engineName(engine string) string { return cmp.Or(engineNames[engine], engine) }

func (p *page) addSolve() error {
	if p.Report.Models != nil {
		return p.addFolder()
	}
	scheduled, err := p.addSchedule()
	if err != nil {
		return err
	}
	if !scheduled {
		p.judgeSolve()
		p.show("Objective", optional(p.Report.Objective, allDigits))
		p.show("Bound", optional(p.Report.Bound, allDigits))
		p.show("Gap", optional(p.Report.Gap, percent))
	}
	p.showEffort()
	p.addConflict()
	return p.addBounds()
}

func (p *page) showEffort() {
	s := &p.Report
	p.show("Solver's time", optional(s.Seconds, duration))
	p.show("Engine", engineName(s.Engine))
	if s.Engine == "jobshop" {
		return
	}
	if s.Policy != nil || !p.Finished.IsZero() { // the first release did not record its policy
		p.show("Policy", s.Policy.describe())
	}
	p.show("Nodes", optional(s.Nodes, count))
	if m := s.Model; m != nil {
		p.show("Model", fmt.Sprintf("%s, %s (%s integer), %sd", counted(m.Rows, "row"), counted(m.Columns, "column"), count(m.Integers), m.Sense))
	}
}

// better is the way in which the objective improves.
func (s *solveStatus) better() string {
	switch {
	case s.Model != nil && s.Model.Sense == "maximize":
		return "higher"
	case s.Model != nil:
		return "lower"
	}
	return "better"
}

func (p *page) judgeSolve() {
	s, result := &p.Report, milp.Status(p.Reason)
	objective := optional(s.Objective, allDigits)
	switch {
	case result == milp.Optimal:
		p.Verdict.Headline = fmt.Sprintf("Proved optimal: the objective is %s.", objective)
		p.say("The solution was checked against the model, and no solution has a %s objective.", s.better())
	case result == milp.Infeasible:
		p.Verdict.Headline = "Infeasible: no solution meets all the constraints."
		if len(s.Conflict) > 0 {
			p.say("The conflict is listed below.")
		}
	case result == milp.Unbounded:
		p.Verdict.Headline = "Unbounded: the objective can improve without end."
		p.say("A bound or a constraint is probably missing, or the objective has the wrong sense.")
	case result == milp.InfeasibleOrUnbounded:
		p.say("The model has no optimum: either no solution meets all the constraints, or the objective can improve without end.")
	case result == milp.NumericalFailure:
		p.say("The engine's answer could not be confirmed, so nothing is proved. Very large or very small coefficients are the usual cause.")
	case s.Objective == nil:
		p.say("That does not show that there is none. A longer solve or a warm start may find one.")
	case result == milp.GapLimit:
		p.Verdict.Headline = fmt.Sprintf("Proved near the optimum: the objective is %s.", objective)
		p.say("The search stopped at the gap that was asked for. %s", s.describeGap())
	default:
		p.Verdict.Headline = fmt.Sprintf("A solution with the objective %s, not proved optimal.", objective)
		p.say("%s. %s", p.ending().words, s.describeGap())
	}
	if s.Exact {
		p.say("The proof was made in exact arithmetic.")
	}
}

func (s *solveStatus) describeGap() string {
	if s.Bound == nil {
		return "No bound was proved, so a far better solution may exist."
	}
	text := fmt.Sprintf("No solution is %s than %s", s.better(), allDigits(*s.Bound))
	if s.Gap != nil {
		text += ", which leaves a gap of " + percent(*s.Gap)
	}
	return text + "."
}

func (p *page) addConflict() {
	if len(p.Report.Conflict) == 0 {
		return
	}
	g := &grid{Header: []string{"These cannot all hold"}}
	for _, member := range p.Report.Conflict {
		g.add(member)
	}
	p.add(section{Title: "Why it is infeasible", Text: "At least one of these must be loosened or dropped. There may be other conflicts besides.", Table: g})
}

func (p *page) addBounds() error {
	var solve Solve
	if err := p.details(&solve); err != nil || len(solve.Curve) < 2 {
		return err
	}
	if end := p.Report.Seconds; end != nil {
		last := solve.Curve[len(solve.Curve)-1]
		solve.Curve = append(solve.Curve, Bounds{*end, last.Objective, last.Bound})
	}
	var incumbent, bound []point
	for _, at := range solve.Curve {
		if at.Objective != nil {
			incumbent = append(incumbent, point{x: at.Seconds, y: *at.Objective})
		}
		if at.Bound != nil {
			bound = append(bound, point{x: at.Seconds, y: *at.Bound})
		}
	}
	if !moves(incumbent) && !moves(bound) {
		return nil
	}
	c := newChart("seconds", "objective")
	c.add("best solution", steps, blue, incumbent)
	c.add("proved bound", steps, orange, bound)
	c.X.Min = 0
	zoomToEnd(&c.Y, incumbent, bound)
	p.add(section{Title: "How the search went", Text: "The optimum lies between the best solution and the bound.", Charts: drawn(c)})
	return nil
}

// moves reports whether a curve has anything to show.
func moves(curve []point) bool {
	return slices.ContainsFunc(curve, func(p point) bool { return p.x != curve[0].x && p.y != curve[0].y })
}

// zoomToEnd keeps a trivial first solution or bound from flattening the rest.
func zoomToEnd(y *axis, incumbent, bound []point) {
	if len(incumbent) == 0 || len(bound) == 0 {
		return
	}
	a, b := incumbent[len(incumbent)-1].y, bound[len(bound)-1].y
	if reach := max(a, -a, b, -b) / 2; reach > 0 {
		y.Min, y.Max = max(y.Min, min(a, b)-reach), min(y.Max, max(a, b)+reach)
	}
}
