package milp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// lpReader parses CPLEX's LP format. Each method starts on its first token and stops on the one after its last.
type lpReader struct {
	lpTokens
	terms      []Term // of the last sum
	numbers    int    // how many plain numbers that sum had
	compounds  []compound
	lastColumn int32
}

func readLP(d *draft) (*Model, error) {
	r := lpReader{lpTokens: lpTokens{draft: d}}
	r.advance()
	for first := true; r.kind != keywordToken || r.section != lpEnd; first = false {
		if err := r.readSection(first); err != nil {
			return nil, cmp.Or(r.ambiguity, r.fault(err))
		}
	}
	if r.ambiguity != nil {
		return nil, r.ambiguity
	}
	if text := r.nextLine(); text != nil {
		return nil, r.faultAt(r.number, fmt.Errorf("%s stands after End, where it would be ignored", quoted(bytes.TrimSpace(text))))
	}
	// Only now, since Bounds may come before or after Binary.
	for _, declaration := range d.model.Declarations {
		if column := &d.model.Columns[declaration.Column]; declaration.Says == ListedBinary {
			column.Lower, column.Upper = max(column.Lower, 0), min(column.Upper, 1)
		}
	}
	if err := r.checkCompounds(); err != nil {
		return nil, err
	}
	return r.finish()
}

// compound is a column whose name could also be an expression, and the line where it first stands.
type compound struct {
	column int32
	line   int
}

// checkCompounds refuses a name such as "x-y" if x and y are columns too: someone may have typed it into a program's file.
func (r *lpReader) checkCompounds() error {
	for _, c := range r.compounds {
		name := r.model.Columns[c.column].Name
		if !slices.ContainsFunc(operands(name), func(operand []byte) bool { return !r.namesColumn(operand) }) {
			return r.faultAt(c.line, fmt.Errorf("the file is ambiguous: %s could be one name or an expression in other columns; "+
				"put plain spaces between its terms, or rename the column", quoted(name)))
		}
	}
	return nil
}

func (r *lpReader) unexpected(wanted string) error {
	switch {
	case r.kind == endOfFile:
		return errors.New("the file ends before End, so it may be truncated")
	case r.kind == otherToken && bytes.ContainsAny(r.token, "[^*"):
		return errQuadratic
	}
	return fmt.Errorf("expected %s, but found %s", wanted, quoted(r.token))
}

func (r *lpReader) readSection(first bool) error {
	if r.kind != keywordToken {
		return r.unexpected("a section such as Subject To")
	}
	section := r.section
	switch isObjective := section.isObjective(); {
	case section == lpUnsupported:
		return fmt.Errorf("the section %s is not supported", quoted(r.token))
	case isObjective && (!first || bytes.Contains(bytes.ToLower(r.rest), []byte("multi-objectives"))):
		return errors.New("the model has several objectives, and only one is supported")
	case isObjective:
		r.model.Maximize = section == lpMaximize
		r.advance()
		return r.readObjective()
	}
	for r.advance(); r.kind != keywordToken; {
		var err error
		switch section {
		case lpConstraints, lpUserCuts:
			err = r.readConstraint(section == lpConstraints)
		case lpBounds:
			err = r.readBound()
		case lpSets:
			err = r.readSet(r.readLabel())
		default:
			err = r.readListed(section)
		}
		if err != nil {
			return err
		}
		if r.tooLarge() {
			return errTooLarge
		}
	}
	return nil
}

func (r *lpReader) readLabel() (label string) {
	if r.kind == labelToken {
		label = string(r.token)
		r.advance()
	}
	return label
}

func (r *lpReader) readObjective() (err error) {
	r.readLabel()
	if r.kind == keywordToken {
		return nil
	}
	if r.model.Offset, err = r.readSum(); err != nil {
		return err
	}
	for _, term := range r.terms {
		r.model.Columns[term.Column].Cost += term.Value
	}
	if r.kind != keywordToken {
		return r.unexpected("+, - or a section such as Subject To")
	}
	return nil
}

// column returns the column that the token names, which need not have been seen before.
func (r *lpReader) column() int32 {
	// Programs write columns mostly in order, and a look at the next is much faster than one in a large map.
	if next := r.lastColumn + 1; int(next) < len(r.model.Columns) && r.model.Columns[next].Name == string(r.token) {
		r.lastColumn = next
		return next
	}
	j, known := r.columns[string(r.token)]
	if !known {
		j = r.newColumn()
	}
	r.lastColumn = j
	return j
}

func (r *lpReader) newColumn() int32 {
	j := r.addColumn(r.token)
	if name := r.model.Columns[j].Name; operands(name) != nil {
		r.compounds = append(r.compounds, compound{j, r.number})
		if outside, _, _ := strings.Cut(name, "["); isDigit(name[0]) || strings.ContainsAny(outside, "+-:") {
			r.note("names such as %s were read whole, though other solvers may take them for expressions", quoted(name))
		}
	}
	return j
}

func (r *lpReader) readSigns() (sign float64, found bool) {
	for sign = 1; r.kind == signToken; r.advance() {
		if found = true; r.token[0] == '-' {
			sign = -sign
		}
	}
	return sign, found
}

func (r *lpReader) atInfinity() bool {
	return r.kind == nameToken && (bytes.EqualFold(r.token, []byte("inf")) || bytes.EqualFold(r.token, []byte("infinity")))
}

// atInfiniteSide tells the "inf" that begins "-inf <= x + y" from a column of that name.
func (r *lpReader) atInfiniteSide() bool {
	if !r.atInfinity() || r.namesColumn(r.token) {
		return false
	}
	after := bytes.TrimSpace(r.rest)
	return len(after) > 0 && isSense(after[0])
}

func (r *lpReader) readValue() (float64, error) {
	sign, _ := r.readSigns()
	if r.kind != numberToken && !r.atInfinity() {
		return 0, r.unexpected("a number")
	}
	value, err := parseNumber(r.token)
	if err == nil {
		r.advance()
	}
	return sign * value, err
}

// readSum leaves the terms in r.terms, and returns the sum of the plain numbers among them.
func (r *lpReader) readSum() (constant float64, err error) {
	r.terms, r.numbers = r.terms[:0], 0
	for first := true; ; first = false {
		value, signed := r.readSigns()
		if !signed && (!first || r.kind == senseToken) {
			return constant, nil
		}
		if r.kind == numberToken || first && r.atInfiniteSide() {
			number, err := r.readValue()
			if err != nil {
				return 0, err
			}
			if r.kind == otherToken && r.token[0] == '*' {
				r.advance()
			} else if r.kind != nameToken {
				constant += value * number
				r.numbers++
				continue
			}
			if value *= number; math.IsInf(value, 0) {
				return 0, fmt.Errorf("a coefficient's size must be below %g", Huge)
			}
		}
		if r.kind != nameToken && r.kind != keywordToken {
			return 0, r.unexpected("a number or a column")
		}
		if r.atInfinity() {
			r.noteKeywordColumn(r.token)
		}
		r.terms = append(r.terms, Term{Column: int(r.column()), Value: value})
		r.advance()
	}
}

// sense is '<', '>' or '='.
type sense byte

func (r *lpReader) readSense() (sense, error) {
	if r.kind != senseToken {
		return 0, r.unexpected("+, -, <=, >= or =")
	}
	found := sense(r.token[0])
	if found == '=' {
		found = sense(r.token[len(r.token)-1])
	}
	r.advance()
	return found, nil
}

func (s sense) mirrored() sense {
	if s == '=' {
		return s
	}
	return '<' + '>' - s
}

func (s sense) limit(row *Row, side float64) {
	if s != '<' {
		row.Lower = side
	}
	if s != '>' {
		row.Upper = side
	}
}

// readComparison reads "sum <= number", "number <= sum" or "number <= sum <= number", with any sense.
func (r *lpReader) readComparison() (row Row, err error) {
	row = Row{Lower: -Inf, Upper: Inf}
	empty := r.kind == senseToken
	constant, err := r.readSum()
	if err != nil {
		return row, err
	}
	if r.dialect == pulpDialect && r.numbers > 0 && r.numbers+len(r.terms) > 1 {
		return row, errors.New("the file is ambiguous: PuLP writes no constant among a row's terms, so a column may have a number for its name; " +
			"rename the column, or move the constant to the right")
	}
	first, err := r.readSense()
	if err != nil {
		return row, err
	}
	last := first
	if len(r.terms) == 0 && !empty {
		side := constant
		if constant, err = r.readSum(); err != nil {
			return row, err
		}
		if len(r.terms) == 0 && math.IsInf(side, 0) {
			return row, errors.New("the file is ambiguous: the row has no column, unless one is named as infinity is; rename it")
		}
		first.mirrored().limit(&row, side-constant)
		if r.kind != senseToken {
			return row, nil
		}
		if last, _ = r.readSense(); last != first || last == '=' {
			return row, errors.New("the two signs of a range must both be <= or both be >=")
		}
	}
	if r.kind == nameToken && !r.atInfinity() {
		return row, errColumnOnRight
	}
	side, err := r.readValue()
	last.limit(&row, side-constant)
	return row, err
}

var errColumnOnRight = errors.New("the right-hand side must be one number; move its other terms to the left")

// readConstraint reads "[label:] [binary = 0|1 ->] comparison", or a special ordered set.
func (r *lpReader) readConstraint(keep bool) error {
	name := r.readLabel()
	if r.kind == setToken {
		return r.readSet(name)
	}
	row, err := r.readComparison()
	if err != nil {
		return err
	}
	if r.kind == arrowToken {
		if len(r.terms) != 1 || r.terms[0].Value != 1 || row.Lower != row.Upper || row.Lower != 0 && row.Lower != 1 {
			return errors.New("the condition before -> must be a binary column = 0 or = 1")
		}
		if keep {
			r.model.Indicators = append(r.model.Indicators, Indicator{Row: len(r.model.Rows), Column: r.terms[0].Column, When: int(row.Lower)})
		}
		r.advance()
		if row, err = r.readComparison(); err != nil {
			return err
		}
	}
	// Anything more on this line would otherwise be read as the start of the next constraint.
	switch {
	case r.startsLine || r.kind == labelToken || r.kind == endOfFile:
	case r.kind == nameToken || r.kind == signToken:
		return errColumnOnRight
	default:
		return r.unexpected("the end of the constraint")
	}
	if keep {
		r.model.AddRow(name, row.Lower, row.Upper, r.terms...)
	}
	return nil
}

// readBound reads "column free" or "[number <=] column [<= number]", with any sense.
func (r *lpReader) readBound() error {
	var (
		before sense
		value  float64
		err    error
	)
	if r.kind != nameToken || r.atInfiniteSide() {
		if value, err = r.readValue(); err != nil {
			return err
		}
		if before, err = r.readSense(); err != nil {
			return err
		}
	}
	if r.kind != nameToken {
		return r.unexpected("a column")
	}
	j := r.column()
	if before != 0 {
		r.bound(j, before.mirrored(), value)
	}
	r.advance()
	switch {
	case before != 0 && r.kind != senseToken:
		return nil
	case r.kind == nameToken && bytes.EqualFold(r.token, []byte("free")):
		r.setLower(j, -Inf)
		if r.model.Columns[j].Upper < Inf { // how CBC and python-mip write a column with only an upper bound
			r.note("columns such as %s have an upper bound and are then declared free; the upper bound was kept", quoted(r.model.Columns[j].Name))
		}
		r.advance()
		return nil
	case r.kind != senseToken:
		return r.unexpected("<=, >=, = or free")
	}
	after, _ := r.readSense()
	line := r.number
	if value, err = r.readValue(); err != nil {
		return err
	}
	r.bound(j, after, value)
	if r.dialect == orToolsDialect && !r.given[j].lower { // it spells out a lower bound of 0
		r.setLower(j, -Inf)
		r.noteAt(line, "columns such as %s have no lower bound, by which OR-Tools means minus infinity; other solvers take 0",
			quoted(r.model.Columns[j].Name))
	}
	if doubt, found := r.needLower[j]; found && value < 0 {
		doubt.line = line // reading the value has moved on to the next line
		r.needLower[j] = doubt
	}
	return nil
}

func (r *lpReader) bound(column int32, s sense, value float64) {
	if s != '<' {
		r.setLower(column, value)
	}
	if s != '>' {
		r.setUpper(column, value)
	}
}

// readListed reads one name under General, Binary or Semi-continuous.
func (r *lpReader) readListed(section lpSection) error {
	if r.kind != nameToken {
		return r.unexpected("a column")
	}
	if r.startsLine {
		r.listIndent = r.indent
	}
	switch j := r.column(); section {
	case lpSemi:
		r.makeSemi(j)
	case lpGeneral:
		r.makeInteger(j)
		r.declare(j, ListedGeneral)
	default:
		r.makeInteger(j)
		r.declare(j, ListedBinary)
	}
	r.advance()
	return nil
}

// readSet reads "S1:: column:weight ...".
func (r *lpReader) readSet(name string) error {
	if r.kind != setToken || setType(r.token) == 0 {
		return r.unexpected("S1:: or S2::")
	}
	set := SOS{Name: name, Type: setType(r.token)}
	r.inSet = true
	for r.advance(); r.atMember(); {
		j := r.column()
		r.advance()
		weight, err := r.readValue()
		if err != nil {
			return err
		}
		set.Members = append(set.Members, Term{Column: int(j), Value: weight})
	}
	r.inSet = false
	r.model.Sets = append(r.model.Sets, set)
	return nil
}

// member matches what follows the colon of a set's member: a weight, and then the line's end or another member.
var member = regexp.MustCompile(`^\s*[-+]?\s*[0-9.][-+0-9.eE/]*(\s*$|\s+[^\s:]+\s*:)`)

// atMember tells a member from the label of the next set or row.
func (r *lpReader) atMember() bool { return r.kind == labelToken && member.Match(r.rest) }
