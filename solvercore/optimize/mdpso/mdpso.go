// Package mdpso is the mixed-discrete particle swarm of Chowdhury, Tong, Messac and Zhang (Structural
// and Multidisciplinary Optimization 47, 2013). A particle at X moves by
//
//	V = α V + β r₁ (P − X) + β r₂ (G − X) + γ r₃ (X − G)
//
// where P is its best point and G the swarm's. The last term pushes particles apart, and γ grows as
// the swarm loses diversity. Each r is drawn afresh for each coordinate, which converges far better
// than one draw for each particle.
package mdpso

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// DefaultParticles and DefaultStallIterations are the settings of the GNN-NavCo thesis.
const (
	DefaultParticles       = 101
	DefaultStallIterations = 15
)

const (
	inertia    = 0.5 // α
	attraction = 1.4 // β
	// stallChange is the relative gain in violation or cost below which an iteration has stalled.
	stallChange = 1e-9
	// maxIdleMoves bounds the moves in a row that find nothing new to evaluate.
	maxIdleMoves = 200
	streamMoves  = 1
)

// RowChooser picks a row for a particle that has moved to new values. The design has the particle's last row.
type RowChooser func(design space.Design, bestRow space.Row, rng *rand.Rand) space.Row

// Settings adjust a swarm. Zeros give the defaults.
type Settings struct {
	Seed                       int64
	Particles, StallIterations int
	// ChooseRow takes the row out of the swarm's hands. Without it, the row's position in each table is a discrete coordinate.
	ChooseRow RowChooser
}

// Swarm is a [search.Method]. A batch is one iteration, less the designs that are known already.
type Swarm struct {
	settings Settings
	// axes are the variables, followed by the tables if the swarm chooses the row.
	axes    []space.Variable
	problem search.Problem
	state   state
}

var _ search.Method = (*Swarm)(nil)

type state struct {
	Moves     int        `json:"moves"`
	Particles []particle `json:"particles"`
	// Stalled counts the iterations since Record was the history's best.
	Stalled int           `json:"stalled"`
	Record  *space.Design `json:"record"`
}

type particle struct {
	At   space.Design `json:"at"`
	Best space.Design `json:"best"`
	// Velocity is in the unit box.
	Velocity []float64 `json:"velocity"`
}

// New returns a swarm that has not started.
func New(problem search.Problem, settings Settings) *Swarm {
	settings.Particles = cmp.Or(settings.Particles, DefaultParticles)
	settings.StallIterations = cmp.Or(settings.StallIterations, DefaultStallIterations)
	s := &Swarm{settings: settings, problem: problem, axes: slices.Clone(problem.Variables)}
	if settings.ChooseRow == nil {
		for _, table := range problem.Catalog.Tables {
			s.axes = append(s.axes, space.Variable{Max: float64(table.Len() - 1), Integer: true})
		}
	}
	return s
}

// State implements [search.Method].
func (s *Swarm) State() any { return &s.state }

// Propose implements [search.Method].
func (s *Swarm) Propose(ctx context.Context, history *search.History, _ int) ([]space.Design, error) {
	if s.hasStalled(history) {
		return nil, search.ErrStalled
	}
	batch := history.NewBatch()
	for idle := 0; len(batch.Designs) == 0; idle++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		rng := search.Stream(s.settings.Seed, streamMoves, s.state.Moves)
		s.state.Moves++
		switch {
		case idle == maxIdleMoves: // the swarm has collapsed onto designs that are known
			for range s.settings.Particles {
				batch.AddRandom(rng)
			}
			return batch.Designs, nil
		case len(s.state.Particles) == 0 || history.Best == nil:
			s.scatter(history, rng)
		default:
			s.move(history, rng)
		}
		for _, p := range s.state.Particles {
			batch.Add(p.At)
		}
	}
	return batch.Designs, nil
}

func (s *Swarm) hasStalled(history *search.History) bool {
	best := history.Best
	if best == nil || len(s.state.Particles) == 0 {
		return false
	}
	var record *search.Trial
	if s.state.Record != nil {
		record = history.Find(*s.state.Record)
	}
	gained := func(before, now float64) bool { return before-now > stallChange*math.Abs(before) }
	if record == nil || gained(record.Violation, best.Violation) || gained(record.Cost(), best.Cost()) {
		s.state.Record, s.state.Stalled = &best.Design, 0
	} else {
		s.state.Stalled++
	}
	return s.state.Stalled >= s.settings.StallIterations
}

// scatter starts the particles on a Latin hypercube, at rest.
func (s *Swarm) scatter(history *search.History, rng *rand.Rand) {
	s.state.Particles = nil
	for _, position := range space.LatinHypercube(rng, s.settings.Particles, len(s.axes)) {
		design := s.designAt(position, s.problem.Catalog.Random(rng), history, rng)
		s.state.Particles = append(s.state.Particles, particle{At: design, Best: design, Velocity: make([]float64, len(s.axes))})
	}
}

func (s *Swarm) move(history *search.History, rng *rand.Rand) {
	positions := make([][]float64, len(s.state.Particles))
	for i, p := range s.state.Particles {
		positions[i] = s.position(p.At)
	}
	leader := s.position(history.Best.Design)
	gamma := diversityPressure(positions, leader, s.axes, len(history.Best.Constraints)+len(history.Best.Equalities) > 0)
	for i, x := range positions {
		p := &s.state.Particles[i]
		if now, best := history.Find(p.At), history.Find(p.Best); now != nil && (best == nil || beats(now, best, rng)) {
			p.Best = p.At
		}
		own, next := s.position(p.Best), make([]float64, len(x))
		for j, axis := range s.axes {
			velocity := inertia*p.Velocity[j] + attraction*rng.Float64()*(own[j]-x[j]) +
				attraction*rng.Float64()*(leader[j]-x[j]) + gamma.continuous*rng.Float64()*(x[j]-leader[j])
			next[j] = min(max(x[j]+velocity, 0), 1)
			if next[j] != x[j]+velocity {
				next[j] += rng.Float64() * (x[j] - next[j]) // a swarm that all sits on a bound could never leave it
			}
			if axis.Discrete() && rng.Float64() < gamma.discrete[j] {
				next[j] = eitherNeighbour(axis, next[j], rng)
			}
		}
		p.At = s.designAt(next, p.At.Row, history, rng)
		for j, reached := range s.position(p.At) {
			p.Velocity[j] = reached - x[j]
		}
	}
}

func beats(a, b *search.Trial, rng *rand.Rand) bool {
	order := search.Compare(a, b)
	return order < 0 || order == 0 && rng.IntN(2) == 0
}

// eitherNeighbour picks one of the two allowed values around a position, with equal chance.
func eitherNeighbour(axis space.Variable, position float64, rng *rand.Rand) float64 {
	below := math.Round(axis.Index(axis.At(position)))
	if axis.Unit(axis.Level(below)) > position {
		below--
	}
	below = max(min(below, axis.Levels()-2), 0)
	return axis.Unit(axis.Level(below + float64(rng.IntN(2))))
}

func (s *Swarm) position(design space.Design) []float64 {
	position := s.problem.Unit(design)
	for t, axis := range s.axes[len(position):] {
		position = append(position, axis.Unit(float64(design.Row.Part(t))))
	}
	return position
}

func (s *Swarm) designAt(position []float64, row space.Row, history *search.History, rng *rand.Rand) space.Design {
	design := s.problem.At(row, position)
	if s.settings.ChooseRow != nil {
		if history.Best != nil {
			row = history.Best.Row
		}
		design.Row = s.settings.ChooseRow(design, row, rng)
	}
	for j := len(design.Values); j < len(s.axes); j++ {
		design.Row = design.Row.With(j-len(design.Values), int(s.axes[j].At(position[j])))
	}
	design, _ = s.problem.Repair(design, rng) // a batch refuses one that still breaks a rule
	return design
}
