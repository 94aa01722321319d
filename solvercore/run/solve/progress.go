package solve

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
)

// progress keeps one solve's report current.
type progress struct {
	status    *kind.Status
	report    *v1alpha1.SolveReport
	started   time.Time
	timeLimit time.Duration
	curve     solveCurve
}

func (p *progress) update(change func(*v1alpha1.SolveReport)) {
	p.status.Update(func() { change(p.report) })
}

func (p *progress) observe(now milp.Progress) {
	seconds := kind.Rounded(time.Since(p.started).Seconds(), 3)
	p.update(func(figures *v1alpha1.SolveReport) {
		setFigures(figures, now)
		figures.Seconds = seconds
		p.curve.add(report.Bounds{Seconds: *seconds, Objective: figures.Objective, Bound: figures.Bound})
	})
}

func (p *progress) end(outcome milp.Outcome) {
	p.observe(outcome.Progress)
	p.update(func(figures *v1alpha1.SolveReport) { figures.Result = string(outcome.Status) })
}

func setFigures(figures *v1alpha1.SolveReport, now milp.Progress) {
	figures.Objective, figures.Bound = kind.Finite(now.Objective), kind.Finite(now.Bound)
	figures.Gap, figures.Nodes = kind.Significant(now.Gap()), &now.Nodes
}

// describe needs the status's lock.
func (p *progress) describe() (string, float64) {
	var parts []string
	add := func(name string, value *float64) {
		if value != nil {
			parts = append(parts, name+" "+formatObjective(*value))
		}
	}
	r := p.report
	add("objective", r.Objective)
	if r.Result != string(milp.Optimal) {
		if r.Objective == nil && !milp.Status(r.Result).Proved() {
			parts = append(parts, "no solution")
		}
		add("bound", r.Bound)
		if r.Gap != nil {
			parts = append(parts, fmt.Sprintf("gap %.3g%%", 100**r.Gap))
		}
	}
	if r.Makespan != nil && !ptr.Equal(r.Makespan, r.Objective) {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("makespan %.8g %s", *r.Makespan, r.Unit)))
	}
	if r.LateJobs != nil {
		parts = append(parts, fmt.Sprintf("%d late", *r.LateJobs))
	}
	if r.Moved != nil {
		parts = append(parts, fmt.Sprintf("%d moved", *r.Moved))
	}
	if r.Nodes != nil {
		parts = append(parts, fmt.Sprintf("nodes %d, %.2f s", *r.Nodes, *r.Seconds))
	}
	text, done := strings.Join(parts, ", "), -1.0
	if r.Result != "" {
		text = r.Result + ": " + text
	}
	if p.timeLimit > 0 {
		done = math.Min(1, time.Since(p.started).Seconds()/p.timeLimit.Seconds())
	}
	return text, done
}

type solveCurve []report.Bounds

// add keeps the curve short by dropping every other point when it is full.
func (c *solveCurve) add(point report.Bounds) {
	const maxPoints = 400
	if n := len(*c); n > 0 && ptr.Equal((*c)[n-1].Objective, point.Objective) && ptr.Equal((*c)[n-1].Bound, point.Bound) {
		return
	}
	if len(*c) == maxPoints {
		for i := range maxPoints / 2 {
			(*c)[i] = (*c)[2*i]
		}
		*c = (*c)[:maxPoints/2]
	}
	*c = append(*c, point)
}

// formatObjective leaves out the noise after twelve digits, but never a whole unit that a float64 can hold.
func formatObjective(value float64) string {
	if size := math.Abs(value); size >= 1e12 && size < 1e16 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 12, 64)
}
