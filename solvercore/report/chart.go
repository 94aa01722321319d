package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
)

// chart describes a plot for assets/chart.js to draw.
type chart struct {
	X      axis     `json:"x"`
	Y      axis     `json:"y"`
	Series []series `json:"series"`
}

// An axis grows to hold each point that is added.
type axis struct {
	Label string  `json:"label"`
	Scale scale   `json:"scale,omitempty"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
}

type scale string

const (
	logScale   scale = "log"
	countScale scale = "count" // whole numbers
	dateScale  scale = "date"  // seconds since 1970
)

type series struct {
	Label  string  `json:"label"`
	Style  style   `json:"style"`
	Colour colour  `json:"colour"`
	Points []point `json:"points"`
}

type style string

const (
	line   style = "line"
	dashes style = "dashes" // a guide, whose points are no data
	steps  style = "steps"  // each value holds until the next
	area   style = "area"   // steps, filled
	dots   style = "dots"
	rings  style = "rings"
	marks  style = "marks" // an upright line at each point
)

// A colour is a variable in page.css.
type colour string

const (
	blue   colour = "blue"
	orange colour = "orange"
	green  colour = "green"
	purple colour = "purple"
	grey   colour = "grey"
)

// A point's note, if it has one, is shown in place of its coordinates when a reader picks it.
type point struct {
	x, y float64
	note string
}

func (p point) MarshalJSON() ([]byte, error) {
	if p.note == "" {
		return json.Marshal([]float64{p.x, p.y})
	}
	return json.Marshal([]any{p.x, p.y, p.note})
}

func pointsOf[T any](items []T, place func(i int, item T) (x, y float64)) []point {
	points := make([]point, len(items))
	for i, item := range items {
		points[i].x, points[i].y = place(i, item)
	}
	return points
}

func newChart(xLabel, yLabel string) *chart {
	return &chart{X: axis{Label: xLabel, Min: math.Inf(1), Max: math.Inf(-1)}, Y: axis{Label: yLabel, Min: math.Inf(1), Max: math.Inf(-1)}}
}

// over sets the scale of the x axis.
func (c *chart) over(s scale) *chart {
	c.X.Scale = s
	return c
}

func (c *chart) add(label string, look style, shade colour, points []point) {
	points = slices.DeleteFunc(points, func(p point) bool { return math.IsNaN(0 * p.x * p.y) })
	if len(points) == 0 {
		return
	}
	if len(points) == 1 && (look == line || look == steps) {
		look = dots
	}
	for _, p := range points {
		c.X.include(p.x)
		c.Y.include(p.y)
	}
	c.Series = append(c.Series, series{label, look, shade, points})
}

func (a *axis) include(value float64) { a.Min, a.Max = min(a.Min, value), max(a.Max, value) }

// drawn finishes the charts that have any points.
func drawn(charts ...*chart) []*chart {
	charts = slices.DeleteFunc(charts, func(c *chart) bool { return len(c.Series) == 0 })
	for _, c := range charts {
		xUnit, yUnit := c.X.finish(), c.Y.finish()
		for _, s := range c.Series {
			for i := range s.Points {
				s.Points[i].x /= xUnit
				s.Points[i].y /= yUnit
			}
		}
	}
	return charts
}

// finest is the least share of their size by which two numbers must differ to be drawn apart.
const finest = 1e-9

// finish adds a margin. uPlot draws nothing at extreme sizes, so the axis may then count in a unit, which it returns.
func (a *axis) finish() (unit float64) {
	const margin = 0.03
	if a.Scale == logScale {
		a.Min, a.Max = a.Min/1.5, a.Max*1.5
		return 1
	}
	unit = 1
	if size := max(a.Max, -a.Min); size >= 1e15 || 0 < size && size < 1e-4 {
		unit = math.Pow10(max(int(math.Floor(math.Log10(size))), -300))
		a.Label += fmt.Sprintf(", in units of %g", unit)
	}
	low, high := a.Min/unit, a.Max/unit
	room := margin * (high - low)
	if size := math.Abs(high); a.Scale == dateScale {
		room = max(room, 120)
	} else if high-low <= finest*size {
		room = cmp.Or(size/100, 1)
	}
	a.Min, a.Max = min(low, high)-room, high+room
	if low >= 0 { // a time or a count should not seem to go below zero
		a.Min = max(a.Min, 0)
	}
	return unit
}
