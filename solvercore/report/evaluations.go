package report

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// Caps that keep a page, and the memory that makes it, small for any table.
const (
	maxDesigns  = 8
	maxRanked   = 2000 // the best designs, among which the distinct ones are sought
	maxSampled  = 10_000
	maxErrors   = 1000
	maxNumbers  = 12 // columns whose distributions are drawn
	maxTextSize = 300
)

// evaluation is a row of [EvaluationsFile] that has numbers.
type evaluation struct {
	id float64
	evaluate.Outcome
	cells []string
}

func compareEvaluations(a, b evaluation) int { return evaluate.Compare(&a.Outcome, &b.Outcome) }

// digest is what one pass over the evaluations keeps.
type digest struct {
	table.Header
	goal   evaluate.Goal
	labels evaluate.Labels
	// answered counts the rows with numbers. The other counts leave out imported rows.
	answered, feasible, infeasible, failed int
	// best is in order once the pass has ended.
	best   []evaluation
	inputs []*inputRange
	limits []*limit
	// twins are the metrics' columns that have equalled the objective in every row.
	twins []int
	// sample holds the goal's outputs and then the other numeric columns, of a fair sample of the rows.
	sample  []sampled
	numbers []int // their positions
	errors  map[string]*failure
}

type sampled struct {
	id       float64
	feasible bool
	values   []string
}

type failure struct {
	count int
	first string
}

// readEvaluations returns nil if the result lacks the file. It also calls each, if set, for every row with numbers.
func (p *page) readEvaluations(name string, study Study, each func(*digest, evaluation)) (d *digest, err error) {
	_, err = p.read(name, func(r io.Reader) error {
		rows, err := evaluate.NewTableReader(name, r, study.Goal)
		if err != nil {
			return err
		}
		d = &digest{Header: *rows.Header, goal: study.Goal, labels: study.Labels, errors: map[string]*failure{}}
		return d.read(rows, each)
	})
	return d, err
}

// columnOf finds an output's column, or returns -1.
func (d *digest) columnOf(metric string) int {
	column := slices.Index(d.Columns, evaluate.MetricHeading(metric))
	if column < 0 && metric == evaluate.ObjectiveName {
		return d.Column(metric)
	}
	return column
}

// label is a column's name as the user knows it.
func (d *digest) label(column int) string {
	heading := d.Columns[column]
	if heading == evaluate.ObjectiveName && d.labels.Objective == "" && len(d.twins) > 0 {
		heading = d.Columns[d.twins[0]]
	} else if heading == evaluate.ObjectiveName {
		return cmp.Or(d.labels.Objective, heading)
	}
	for k, label := range d.labels.Constraints {
		if heading == evaluate.ConstraintHeading(k) {
			return label
		}
	}
	if name, isInput := evaluate.InputName(heading); isInput {
		return name
	}
	return strings.TrimPrefix(heading, evaluate.MetricHeading(""))
}

// outputLabel is that of an output which the goal names.
func (d *digest) outputLabel(metric string) string {
	if column := d.columnOf(metric); column >= 0 {
		return d.label(column)
	}
	return metric
}

// goalColumns are those of the objectives, and then of the other outputs that the goal names.
func (d *digest) goalColumns() (columns []int) {
	for _, metric := range d.goal.Metrics() {
		if column := d.columnOf(metric); column >= 0 {
			columns = append(columns, column)
		}
	}
	return columns
}

func (d *digest) read(rows *evaluate.TableReader, each func(*digest, evaluation)) error {
	id, feasible, fault := d.Column("evaluation"), d.Column("feasible"), d.Column("error")
	if min(id, feasible, fault) < 0 {
		return damaged(d.Name, errors.New("it lacks one of the columns evaluation, feasible and error"))
	}
	d.numbers = d.goalColumns()
	for column := feasible + 1; column < fault; column++ {
		if !slices.Contains(d.numbers, column) {
			d.numbers = append(d.numbers, column)
		}
	}
	d.numbers = d.numbers[:min(len(d.numbers), maxNumbers)]
	d.inputs, d.limits = inputRanges(d.Columns), d.limitsOf(rows.Shape())
	for column, heading := range d.Columns {
		if strings.HasPrefix(heading, evaluate.MetricHeading("")) && d.Column(evaluate.ObjectiveName) >= 0 {
			d.twins = append(d.twins, column)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			d.rank()
			return nil
		} else if err != nil {
			return damaged(d.Name, err)
		}
		response := cmp.Or(row.Response, &evaluate.Response{NoObjective: true})
		e := evaluation{id: float64(row.ID), Outcome: d.goal.Judge(*response, evaluate.Shape{}), cells: row.Cells}
		if e.Failed() {
			d.failed += min(row.ID, 1)
			d.fail(row.Cells[id], e.Error)
			continue
		}
		// The table has the last word, as an old record does not give the tolerance.
		e.Violation = max(e.Violation, math.SmallestNonzeroFloat64)
		if row.Cells[feasible] == "true" {
			e.Violation = 0
		}
		if row.ID > 0 {
			d.count(e)
		}
		d.keep(e, random)
		if each != nil {
			each(d, e)
		}
	}
}

func (d *digest) fail(id, text string) {
	text = clip(text)
	if d.errors[text] == nil && len(d.errors) >= maxErrors {
		text = "(other errors)"
	}
	if d.errors[text] == nil {
		d.errors[strings.Clone(text)] = &failure{first: strings.Clone(id)}
	}
	d.errors[text].count++
}

// clip keeps the end of a text, since a traceback has its cause last.
func clip(text string) string {
	if len(text) <= maxTextSize {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-maxTextSize:], "")
}

// count takes in one of the run's own evaluations.
func (d *digest) count(e evaluation) {
	if e.Feasible() {
		d.feasible++
	} else {
		d.infeasible++
	}
	for _, l := range d.limits {
		if l.isBrokenBy(e) {
			l.broken++
		}
	}
	for _, input := range d.inputs {
		input.include(e)
	}
	objective := d.Column(evaluate.ObjectiveName)
	d.twins = slices.DeleteFunc(d.twins, func(column int) bool { return e.cells[column] != e.cells[objective] })
	d.best = append(d.best, e)
	if len(d.best) == 2*maxRanked {
		d.rank()
	}
}

func (d *digest) rank() {
	slices.SortStableFunc(d.best, compareEvaluations)
	d.best = d.best[:min(len(d.best), maxRanked)]
}

func (d *digest) keep(e evaluation, random *rand.Rand) {
	d.answered++
	place := random.IntN(d.answered) // reservoir sampling
	if d.answered <= maxSampled {
		place, d.sample = len(d.sample), append(d.sample, sampled{})
	}
	if place < maxSampled {
		s := sampled{id: e.id, feasible: e.Feasible()}
		for _, column := range d.numbers {
			s.values = append(s.values, strings.Clone(e.cells[column]))
		}
		d.sample[place] = s
	}
}

// values returns the sample of the k-th numeric column.
func (d *digest) values(k int) (values []float64) {
	for _, s := range d.sample {
		if value, err := strconv.ParseFloat(s.values[k], 64); err == nil {
			values = append(values, value)
		}
	}
	return values
}

// shortened rounds a cell that holds a long fraction. Whole numbers may be part numbers, and stay as they are.
func shortened(cell string) string {
	if value, err := strconv.ParseFloat(cell, 64); err == nil && len(cell) > 10 && strings.Contains(cell, ".") {
		return number(value)
	}
	return clip(cell)
}

func (p *page) addFailures(d *digest) {
	if len(d.errors) == 0 {
		return
	}
	texts := slices.SortedFunc(maps.Keys(d.errors), func(a, b string) int {
		return cmp.Or(cmp.Compare(d.errors[b].count, d.errors[a].count), cmp.Compare(a, b))
	})
	g := &grid{Header: []string{"Error", "Evaluations", "The first"}}
	for _, text := range texts[:min(len(texts), maxDesigns)] {
		g.add(text, strconv.Itoa(d.errors[text].count), d.errors[text].first)
	}
	p.add(section{Title: "Failures", Text: "The most common errors.", Table: g})
}
