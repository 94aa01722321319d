package report

import (
	"cmp"
	"fmt"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/table"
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

func (p *page) addBounds() error {
	var solve Solve
	if err := p.details(&solve); err != nil {
		return err
	}
	if end, timed := p.Report["seconds"].(float64); timed && len(solve.Curve) > 0 {
		last := solve.Curve[len(solve.Curve)-1]
		solve.Curve = append(solve.Curve, Bounds{end, last.Objective, last.Bound})
	}
	var incumbent, bound plotter.XYs
	for _, at := range solve.Curve {
		if at.Objective != nil {
			incumbent = append(incumbent, plotter.XY{X: at.Seconds, Y: *at.Objective})
		}
		if at.Bound != nil {
			bound = append(bound, plotter.XY{X: at.Seconds, Y: *at.Bound})
		}
	}
	if len(incumbent)+len(bound) == 0 {
		return nil
	}
	c := newChart("seconds", "objective")
	c.line("incumbent", incumbent, blue, plotter.PostStep)
	c.line("bound", bound, orange, plotter.PostStep)
	c.X.Min = 0
	zoomToEnd(&c.Y, incumbent, bound)
	p.add(section{Title: "Incumbent and bound", Charts: []figure{c.draw(wide)}})
	return nil
}

// zoomToEnd keeps a trivial first solution or bound from flattening the rest.
func zoomToEnd(axis *plot.Axis, incumbent, bound plotter.XYs) {
	if len(incumbent) > 0 && len(bound) > 0 {
		a, b := incumbent[len(incumbent)-1].Y, bound[len(bound)-1].Y
		if reach := max(a, -a, b, -b) / 2; reach > 0 {
			axis.Min, axis.Max = max(axis.Min, min(a, b)-reach), min(axis.Max, max(a, b)+reach)
		}
	}
	margin := (axis.Max - axis.Min) / 20
	axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
}

// mostBars is the number of operations past which a Gantt chart shows only when each machine is busy.
const mostBars = 5000

// gantt is HTML, not a plot, so that a reader can search its names and hover over its bars. Lengths are percentages.
type gantt struct {
	Lanes []*lane
	Ticks []bar
}

type lane struct {
	Machine string
	Bars    []bar
}

type bar struct {
	Left, Width float32
	Hue         int
	Label, Tip  string
}

func (p *page) addSchedule() error {
	var timetable plan.Timetable
	if found, err := p.decode(ScheduleFile, &timetable); err != nil || !found {
		return err
	}
	span := cmp.Or(timetable.Makespan, 1)
	chart, text := &gantt{}, "Each colour is a job. Hover over a bar for its times."
	for _, tick := range (plot.DefaultTicks{}).Ticks(0, span) {
		if !tick.IsMinor() && tick.Value <= span {
			chart.Ticks = append(chart.Ticks, bar{Left: float32(100 * tick.Value / span), Label: number(tick.Value)})
		}
	}
	const goldenAngle = 137
	hues := map[string]int{}
	for _, entry := range timetable.Operations {
		if _, seen := hues[entry.Job]; !seen {
			hues[entry.Job] = (200 + goldenAngle*len(hues)) % 360
		}
	}
	detailed := len(timetable.Operations) <= mostBars
	if !detailed {
		text = fmt.Sprintf("With over %d operations, the chart shows only when each machine is busy. schedule.csv has them all.", mostBars)
	}
	for _, entries := range timetable.ByMachine() {
		l := &lane{Machine: entries[0].Machine}
		for _, entry := range entries {
			b := bar{Left: float32(100 * entry.Start / span), Width: float32(100 * (entry.End - entry.Start) / span), Hue: 200}
			if !detailed {
				l.extend(b)
				continue
			}
			b.Hue, b.Label = hues[entry.Job], entry.Job
			b.Tip = fmt.Sprintf("job %s, step %d %s\n%s to %s", entry.Job, entry.Step, entry.Operation, cmp.Or(entry.StartsAt, table.FormatNumber(entry.Start)), cmp.Or(entry.EndsAt, table.FormatNumber(entry.End)))
			l.Bars = append(l.Bars, b)
		}
		chart.Lanes = append(chart.Lanes, l)
	}
	p.add(section{Title: "Schedule", Text: text, Gantt: chart})
	return nil
}

// extend joins a bar to the last one, if the gap between them is too small to see.
func (l *lane) extend(b bar) {
	const visible = 0.2
	if n := len(l.Bars); n > 0 && b.Left-l.Bars[n-1].Left-l.Bars[n-1].Width < visible {
		l.Bars[n-1].Width = b.Left + b.Width - l.Bars[n-1].Left
		return
	}
	l.Bars = append(l.Bars, b)
}
