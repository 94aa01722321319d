package milp

import (
	"bytes"
	"regexp"
)

// pulpSense follows the comment "*SENSE:Maximize", which PuLP writes into an MPS file in place of OBJSENSE.
// PuLP 3 leaves the costs as they are, and PuLP 4 negates them. Only the spelling of exponents tells the two apart.
type pulpSense struct {
	line             int // of the comment, or 0
	decided, negated bool
}

// pulpNumber matches PuLP 3's 1.000000000000e+00 and, with its group, PuLP 4's 1.000000000000e0. Both write e-10.
var pulpNumber = regexp.MustCompile(`\s-?\d\.\d{12}e(?:\+\d+|-0\d|(\d+|-\d))\s*$`)

func (p *pulpSense) observeComment(line []byte, number int) {
	if bytes.EqualFold(line, []byte("*SENSE:Maximize")) {
		p.line = number
	}
}

func (p *pulpSense) observeData(line []byte) {
	if p.line == 0 || p.decided {
		return
	}
	if match := pulpNumber.FindSubmatch(line); match != nil {
		p.decided, p.negated = true, match[1] != nil
	}
}

// apply restores the author's objective, in a file that has no OBJSENSE.
func (p *pulpSense) apply(d *draft) {
	if p.line == 0 {
		return
	}
	m := d.model
	m.Maximize = true
	if !p.negated {
		d.noteAt(p.line, "the objective is maximised, as PuLP's comment says; other solvers minimise a file with no OBJSENSE")
		return
	}
	m.Offset = 0 - m.Offset
	for j := range m.Columns {
		m.Columns[j].Cost = 0 - m.Columns[j].Cost
	}
	d.noteAt(p.line, "the objective is maximised, as PuLP's comment says, with the costs that PuLP 4 negated; other solvers report its negative")
}
