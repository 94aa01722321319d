package search

import (
	"math"
	"math/rand/v2"

	"github.com/espalier-ops/espalier/solvercore/space"
)

// maxEnumerated is the size up to which a space is walked through, to find its last legal designs.
const maxEnumerated = 2_000_000

// Batch collects designs. It refuses one that breaks a rule, or that is known, pending or in the batch already.
type Batch struct {
	Designs []space.Design
	history *History
	keys    map[string]bool
}

// NewBatch returns an empty batch.
func (h *History) NewBatch() *Batch {
	b := &Batch{history: h, keys: map[string]bool{}}
	for _, design := range h.Pending {
		b.keys[design.Key()] = true
	}
	return b
}

// Accepts reports whether [Batch.Add] would take the design.
func (b *Batch) Accepts(design space.Design) bool {
	key := design.Key()
	return !b.keys[key] && b.history.byDesign[key] == nil && b.history.Legal(design)
}

// Add takes the design if it may, and reports whether it did.
func (b *Batch) Add(design space.Design) bool {
	if !b.Accepts(design) {
		return false
	}
	b.keys[design.Key()] = true
	b.Designs = append(b.Designs, design)
	return true
}

// AddRandom adds some new design. It reports false if it can find none.
func (b *Batch) AddRandom(rng *rand.Rand) bool {
	const draws = 8
	if b.history.Size() > maxEnumerated {
		for range draws {
			if design, found := b.history.RandomLegal(rng); found && b.Add(design) {
				return true
			}
		}
		return false
	}
	design, _ := b.history.RandomLegal(rng)
	design, found := b.firstFrom(design)
	return found && b.Add(design)
}

// firstFrom walks once through a finite space, to the first design that the batch accepts.
func (b *Batch) firstFrom(design space.Design) (space.Design, bool) {
	for range int(b.history.Size()) {
		if b.Accepts(design) {
			return design, true
		}
		advance(b.history.Space, &design)
	}
	return design, false
}

// advance moves to the next design, as an odometer does.
func advance(within *space.Space, design *space.Design) {
	for j, variable := range within.Variables {
		if design.Values[j] < variable.Max {
			design.Values[j] = variable.Level(math.Round(variable.Index(design.Values[j])) + 1)
			return
		}
		design.Values[j] = variable.Min
	}
	for t, table := range within.Catalog.Tables {
		part := (design.Row.Part(t) + 1) % table.Len()
		design.Row = design.Row.With(t, part)
		if part > 0 {
			return
		}
	}
}

// Exhausted reports whether every legal design is known to have been tried, or to be pending.
func (h *History) Exhausted() bool {
	if len(h.Rules) == 0 || h.Size() > maxEnumerated {
		return float64(len(h.byDesign)+len(h.Pending)) >= h.Size()
	}
	_, found := h.NewBatch().firstFrom(h.At(space.Row{}, make([]float64, len(h.Variables))))
	return !found
}
