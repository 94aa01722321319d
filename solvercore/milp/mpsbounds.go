package milp

import (
	"bytes"
	"errors"
	"fmt"
)

// This file reads the sections of MPS that describe columns further: BOUNDS, SOS and INDICATORS.

func (r *mpsReader) column(name []byte) (int32, error) {
	j, known := r.columns[string(name)]
	if !known {
		return 0, fmt.Errorf("the column %s is not in COLUMNS", quoted(name))
	}
	return j, nil
}

// readBound reads "type [vector] column [value]".
func (r *mpsReader) readBound(fields [][]byte) error {
	if len(fields) < 2 || len(fields) > 4 || len(fields[0]) != 2 {
		return errors.New("a line of BOUNDS must hold a type, a vector's name, a column and a number")
	}
	code := string([]byte{fields[0][0] &^ ('a' - 'A'), fields[0][1] &^ ('a' - 'A')})
	needsValue := false
	switch code {
	case "UP", "LO", "FX", "LI", "UI":
		needsValue = true
	case "FR", "MI", "PL", "BV", "SC", "SI":
	default:
		return fmt.Errorf("the bound type %s is not supported", quoted(fields[0]))
	}
	var vector []byte
	fields = fields[1:]
	if len(fields) == 3 || len(fields) == 2 && r.isVectorAndColumn(fields, needsValue) {
		vector, fields = fields[0], fields[1:]
	}
	name := fields[0]
	j, unknown := r.column(name)
	if unknown != nil && (!r.mayAddColumn || vector == nil || isComment(name)) {
		return unknown
	}
	value := Inf
	if len(fields) == 2 {
		var err error
		if value, err = parseNumber(fields[1]); err != nil {
			return err
		}
	} else if needsValue {
		return fmt.Errorf("the bound of column %s has no value", quoted(name))
	}
	if err := r.checkSemi(code, name, value, unknown == nil && r.marks[j] != unmarked); err != nil {
		return err
	}
	if err := r.useVector(vector); err != nil {
		return err
	}
	if unknown != nil { // OR-Tools and PuLP leave a column with no entries out of COLUMNS
		r.inMarkers = false
		j = r.beginColumn(name)
		r.note("columns such as %s have a bound but are not in COLUMNS, so they were read as unused", quoted(name))
	}
	r.applyBound(code, j, value)
	return nil
}

// isVectorAndColumn tells that pair of fields from a column and a value.
func (r *mpsReader) isVectorAndColumn(fields [][]byte, needsValue bool) bool {
	if r.namesColumn(fields[1]) {
		return !needsValue || !r.namesColumn(fields[0])
	}
	_, err := parseNumber(fields[1])
	return string(fields[0]) == r.vectors[mpsBounds] && !needsValue || err != nil && !r.namesColumn(fields[0])
}

// checkSemi refuses the semi-continuous bounds on whose meaning readers differ.
func (r *mpsReader) checkSemi(code string, name []byte, value float64, marked bool) error {
	switch {
	case (code == "SC" || code == "SI") && value == 0:
		return fmt.Errorf("the file is ambiguous: column %s has an %s bound of 0, which some readers take as no upper bound and others as 0; "+
			"write 1e30 for the first, or an FX bound for the second", quoted(name), code)
	case code == "SC" && marked && r.dialect != cplexDialect && r.dialect != gurobiDialect: // which write semi-integers so
		return fmt.Errorf("the file is ambiguous: column %s has an SC bound and stands between integer markers, which some readers take as "+
			"semi-integer and others as semi-continuous; write SI for the first, or move it out of the markers for the second", quoted(name))
	}
	return nil
}

func (r *mpsReader) applyBound(code string, j int32, value float64) {
	if r.marks[j] == markedOnly {
		r.marks[j], r.model.Columns[j].Upper = markedAndBounded, Inf
	}
	says := BoundOther
	switch code {
	case "UP", "UI", "SC", "SI":
		r.setUpper(j, value)
	case "LO", "LI":
		r.setLower(j, value)
	case "FX":
		r.setLower(j, value)
		r.setUpper(j, value)
	case "FR":
		r.setLower(j, -Inf)
		r.setUpper(j, Inf)
	case "MI":
		r.setLower(j, -Inf)
	case "PL":
		r.setUpper(j, Inf)
	case "BV":
		column := r.model.Columns[j]
		if column.Lower > 0 || column.Upper < 1 { // Gurobi fixes a binary with FX and then BV
			r.note("columns such as %s have a bound and are then declared binary; the bound was kept", quoted(column.Name))
		}
		r.setLower(j, max(column.Lower, 0))
		r.setUpper(j, min(column.Upper, 1))
		r.makeInteger(j)
		says = BoundBinary
	}
	switch {
	case code == "LI" || code == "UI" || code == "SI":
		r.makeInteger(j)
		says = BoundInteger
	case code == "UP" && value == 1, code == "FX" && (value == 0 || value == 1):
		says = BoundToBinary
	case code == "SC" && r.dialect != gurobiDialect:
		r.needLower[j] = doubt{r.number, "is semi-continuous and has no lower bound: some readers then take 0 and others 1"}
	}
	if code == "SC" || code == "SI" {
		r.makeSemi(j)
	}
	if r.model.Columns[j].Kind.Integral() {
		r.declare(j, says)
	}
}

// readSet reads a heading, "S1 [SOS] [name] [priority]", or a member, "[set] column weight" or "[set] column:weight".
func (r *mpsReader) readSet(fields [][]byte) error {
	m := r.model
	const codeField = 3 // a column named S1 stands further right than this
	if kind := setType(fields[0]); kind > 0 && (bytes.Index(r.line, fields[0]) < codeField || !r.namesColumn(fields[0]) && !r.isMember(fields)) {
		set := SOS{Type: kind}
		if len(fields) > 2 && string(fields[1]) == "SOS" {
			set.Name = string(fields[2])
		} else if len(fields) > 1 {
			set.Name = string(fields[1])
		}
		m.Sets = append(m.Sets, set)
		return nil
	}
	if last := fields[len(fields)-1]; bytes.IndexByte(last, ':') > 0 {
		colon := bytes.LastIndexByte(last, ':')
		fields = append(fields[:len(fields)-1:len(fields)-1], last[:colon], last[colon+1:])
	}
	if len(m.Sets) == 0 || len(fields) < 2 || len(fields) > 3 {
		return errors.New("expected S1 or S2 to begin a set, or a column and its weight")
	}
	j, err := r.column(fields[len(fields)-2])
	if err != nil {
		return err
	}
	weight, err := parseCoefficient(fields[len(fields)-1])
	if err != nil {
		return err
	}
	set := &m.Sets[len(m.Sets)-1]
	if len(fields) == 3 && string(fields[0]) != set.Name {
		return fmt.Errorf("the member is for set %s, but stands under %s", quoted(fields[0]), quoted(set.Name))
	}
	set.Members = append(set.Members, Term{Column: int(j), Value: weight})
	return nil
}

// isMember recognises "set column weight" for a set that is itself named s1 or s2.
func (r *mpsReader) isMember(fields [][]byte) bool {
	return len(fields) == 3 && r.namesColumn(fields[1])
}

// setType returns 1 for S1, 2 for S2 and otherwise 0.
func setType(word []byte) int {
	if len(word) == 2 && (word[0] == 'S' || word[0] == 's') && (word[1] == '1' || word[1] == '2') {
		return int(word[1] - '0')
	}
	return 0
}

func (r *mpsReader) readIndicator(fields [][]byte) error {
	if len(fields) != 4 || !isWord(fields[0], "IF") {
		return errors.New("a line of INDICATORS must hold IF, a row, a column, and 0 or 1")
	}
	row, known := r.rowIndex[string(fields[1])]
	if !known || row < 0 {
		return fmt.Errorf("%s is not a constraint in ROWS", quoted(fields[1]))
	}
	j, err := r.column(fields[2])
	if err != nil {
		return err
	}
	when, err := parseNumber(fields[3])
	if err != nil || when != 0 && when != 1 {
		return fmt.Errorf("an indicator's value must be 0 or 1, not %s", quoted(fields[3]))
	}
	r.model.Indicators = append(r.model.Indicators, Indicator{Row: int(row), Column: int(j), When: int(when)})
	return nil
}
