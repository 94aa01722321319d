package flat

import "github.com/espalier-ops/espalier/solvercore/jobshop"

// Setups holds a machine's set-up times between the families that it may run.
type Setups struct {
	row    []int32 // by family: its row and column, or 0, which holds zeros
	size   int32
	matrix []int32
}

// Between returns the set-up from one family to another.
func (s *Setups) Between(from, to int32) int32 { return s.matrix[s.row[from]*s.size+s.row[to]] }

// numberFamilies counts from 1 the families that the shop's set-ups name.
func numberFamilies(shop *jobshop.Shop) map[string]int32 {
	numbers := map[string]int32{}
	for _, setup := range shop.Setups {
		for _, name := range []string{setup.From, setup.To} {
			if numbers[name] == 0 {
				numbers[name] = int32(len(numbers) + 1)
			}
		}
	}
	return numbers
}

// addSetups gives the machines their matrices. Those with no set-ups of their own share one.
func (p *Problem) addSetups(families map[string]int32) {
	byMachine := map[int][]jobshop.Setup{}
	for _, setup := range p.Shop.Setups {
		byMachine[setup.Machine] = append(byMachine[setup.Machine], setup)
	}
	p.Setups = make([]*Setups, p.Machines)
	tables := map[int]*Setups{}
	for m := range p.Setups {
		owner := m
		if byMachine[m] == nil {
			owner = jobshop.AnyMachine
		}
		if tables[owner] == nil && byMachine[owner] != nil {
			tables[owner] = &Setups{row: make([]int32, len(families)+1), size: 1}
		}
		p.Setups[m] = tables[owner]
	}
	for i := range p.Ops {
		family := p.Ops[i].Family
		for _, c := range p.Ops[i].Choices {
			if s := p.Setups[c.Machine]; s != nil && family != 0 && s.row[family] == 0 {
				s.row[family] = s.size
				s.size++
			}
		}
	}
	for owner, s := range tables {
		s.matrix = make([]int32, s.size*s.size)
		s.fill(byMachine[jobshop.AnyMachine], families)
		if owner != jobshop.AnyMachine {
			s.fill(byMachine[owner], families)
		}
	}
}

func (s *Setups) fill(setups []jobshop.Setup, families map[string]int32) {
	for _, setup := range setups {
		if from, to := s.row[families[setup.From]], s.row[families[setup.To]]; from != 0 && to != 0 {
			s.matrix[from*s.size+to] = int32(setup.Duration)
		}
	}
}
