package milp

import (
	"bytes"
	"errors"
	"fmt"
	"math"
)

type mpsSection uint8

const (
	mpsNone mpsSection = iota
	mpsName
	mpsSense
	mpsObjectiveName
	mpsRows
	mpsUserCuts
	mpsColumns
	mpsSides
	mpsRanges
	mpsBounds
	mpsSets
	mpsIndicators
	mpsQuadratic
	mpsEnd
)

var mpsSections = map[string]mpsSection{
	"NAME": mpsName, "OBJSENSE": mpsSense, "OBJSENS": mpsSense, "OBJNAME": mpsObjectiveName,
	"ROWS": mpsRows, "LAZYCONS": mpsRows, "USERCUTS": mpsUserCuts, "COLUMNS": mpsColumns,
	"RHS": mpsSides, "RANGES": mpsRanges, "BOUNDS": mpsBounds, "SOS": mpsSets, "SETS": mpsSets, "INDICATORS": mpsIndicators,
	"QUADOBJ": mpsQuadratic, "QMATRIX": mpsQuadratic, "QSECTION": mpsQuadratic, "QCMATRIX": mpsQuadratic, "CSECTION": mpsQuadratic,
	"ENDATA": mpsEnd,
}

// Rows that are not constraints have these in place of an index.
const (
	objectiveRow = -1
	droppedRow   = -2 // a further N row, or a user cut, which by definition removes no solution
)

// mpsRow is a constraint as MPS describes it. A side or range that the file has not given is NaN.
type mpsRow struct {
	code       byte
	lastColumn int32 // to have an entry here
	side, span float64
}

// mpsReader holds the matrix by columns, as the file does, in the model's own slices until the end.
// Its methods for data lines change nothing when they fail, so that the line can be split another way.
type mpsReader struct {
	*draft
	section       mpsSection
	senseGiven    bool
	objectiveName string
	hasObjective  bool
	costGiven     bool // for the last column
	rowIndex      map[string]int32
	rows          []mpsRow
	inMarkers     bool
	fixed         bool     // some line could only be cut at the fixed format's positions
	mayAddColumn  bool     // a bound may name a column that COLUMNS lacks
	fields        [][]byte // of the current line
	marks         []mark
	vectors       [mpsEnd]string // the name of the one vector that a section may hold
}

// mark says whether a column stood between integer markers, and whether a bound has since replaced its default of 0/1.
type mark uint8

const (
	unmarked mark = iota
	markedOnly
	markedAndBounded
)

func readMPS(d *draft, sense pulpSense) (*Model, error) {
	r := mpsReader{draft: d, rowIndex: map[string]int32{}}
	for r.section != mpsEnd {
		if !r.next() {
			return nil, r.fault(errors.New("the file ends before ENDATA, so it may be truncated"))
		}
		sense.observeData(r.line)
		if err := r.readLine(); err != nil {
			return nil, r.fault(err)
		}
	}
	if r.objectiveName != "" && !r.hasObjective {
		return nil, r.faultAt(r.number, fmt.Errorf("OBJNAME names %s, which is not an N row", quoted(r.objectiveName)))
	}
	if !r.senseGiven {
		sense.apply(d)
	}
	if err := r.readTail(); err != nil {
		return nil, r.faultAt(r.number, err)
	}
	r.assemble()
	return r.finish()
}

// readTail refuses text after ENDATA, except for the branching priorities that some MIPLIB files keep there.
func (r *mpsReader) readTail() error {
	priorities := false
	for r.next() {
		line, _ := plainText(r.line, keepNone)
		line = line[skipBlanks(line, 0):]
		switch word := line[:wordEnd(line)]; {
		case len(word) == 0 || isComment(word) || isWord(word, "ENDATA"):
		case isWord(word, "IMPORTANCES"):
			priorities = true
		case !priorities:
			return fmt.Errorf("%s stands after ENDATA, where it would be ignored", quoted(line))
		}
	}
	return nil
}

func isComment(field []byte) bool { return field[0] == '*' || field[0] == '$' }

// beginsComment leaves out the rows whose names only look like comments.
func (r *mpsReader) beginsComment(field []byte) bool {
	if !isComment(field) {
		return false
	}
	_, isRow := r.rowIndex[string(field)]
	return !isRow
}

// readLine tries the readings of a line from the most to the least usual, and reports the fault of the first.
func (r *mpsReader) readLine() error {
	if len(r.line) > 0 && r.line[0] == '*' {
		r.dialect.observe(r.line)
		return nil
	}
	line := r.plain(r.line, keepAll)
	err := r.readText(line)
	if err == nil {
		return nil
	}
	if plain := r.plain(line, keepNone); !bytes.Equal(plain, line) && r.readText(plain) == nil {
		return nil
	}
	if r.section != mpsBounds {
		return err
	}
	r.mayAddColumn = true
	err = r.readText(line)
	r.mayAddColumn = false
	return err
}

func (r *mpsReader) readText(line []byte) error {
	r.line = line
	r.fields = appendFields(r.fields[:0], line)
	fields := r.fields
	if len(fields) == 0 {
		return nil
	}
	if len(fields) == 1 || !isBlank(line[0]) {
		if isHeading, err := r.readHeading(fields); isHeading {
			return err
		}
	}
	if r.tooLarge() {
		return errTooLarge
	}
	if r.fixed && r.readFixed(line) { // first, or "FR BND col 1" could free a column named "col"
		return nil
	}
	err := r.readData(fields)
	if err == nil {
		return nil
	}
	// Splitting at blanks fails only for a comment, for the fixed format's names with spaces, or for a real fault.
	for k, field := range fields {
		if r.beginsComment(field) && (k == 0 || r.readData(fields[:k]) == nil) {
			return nil
		}
	}
	if r.readFixed(line) {
		return nil
	}
	return err
}

func (r *mpsReader) readFixed(line []byte) bool {
	fields := fixedFields(line)
	if len(fields) == 0 || r.mayAddColumn || isComment(fields[0]) || r.readData(fields) != nil {
		return false
	}
	r.fixed = true
	if r.section == mpsBounds {
		if name := fields[min(2, len(fields)-1)]; wordEnd(name) < len(name) && r.namesColumn(name[:wordEnd(name)]) {
			r.note("%s was read as one name, as the fixed format has it", quoted(name))
		}
	}
	return true
}

// fixedFields cuts a line at the fixed format's positions. It returns nil if there is text between them.
func fixedFields(line []byte) (fields [][]byte) {
	const sequenceNumbers = 72 // where punched cards were numbered
	part := func(from, to int) []byte { return bytes.TrimSpace(line[min(from, len(line)):min(to, len(line))]) }
	end := 0
	for _, place := range [][2]int{{1, 3}, {4, 12}, {14, 22}, {24, 36}, {39, 47}, {49, 61}, {sequenceNumbers, sequenceNumbers}} {
		if len(part(end, place[0])) > 0 {
			return nil
		}
		if field := part(place[0], place[1]); len(field) > 0 {
			fields = append(fields, field)
		}
		end = place[1]
	}
	return fields
}

func (r *mpsReader) readHeading(fields [][]byte) (isHeading bool, err error) {
	section := mpsSections[string(bytes.ToUpper(fields[0]))]
	rest := bytes.TrimSpace(r.line[skipBlanks(r.line, 0)+len(fields[0]):])
	if section != mpsNone && section != mpsName {
		fields = r.withoutRemark(section, fields)
	}
	switch {
	case section == mpsQuadratic:
		return true, errQuadratic
	case section == mpsNone && len(fields) == 1 && !isBlank(r.line[0]) && r.section != mpsSense && r.section != mpsObjectiveName:
		return true, fmt.Errorf("the section %s is not supported", quoted(fields[0]))
	case section == mpsNone, len(fields) > 1 && (section > mpsObjectiveName || r.section >= mpsColumns && section == mpsName):
		return false, nil // free MPS need not indent its data, and RHS is also a common name for a vector
	case section == mpsEnd && len(r.model.Columns) == 0 && r.section < mpsColumns:
		return true, errors.New("there is no COLUMNS section")
	}
	r.section = section
	if section == mpsName {
		r.model.Name = string(rest)
	} else if len(fields) > 1 {
		return true, r.readData(fields[1:])
	}
	return true, nil
}

// withoutRemark drops what may follow a heading: a comment, or the level that Gurobi gives to LAZYCONS.
func (r *mpsReader) withoutRemark(section mpsSection, fields [][]byte) [][]byte {
	if section == mpsRows && r.section == mpsRows && len(fields) == 2 && isDigit(fields[1][0]) {
		return fields[:1]
	}
	for k, field := range fields {
		if r.beginsComment(field) {
			return fields[:k]
		}
	}
	return fields
}

func (r *mpsReader) readData(fields [][]byte) error {
	switch r.section {
	case mpsSense:
		return r.readSense(fields)
	case mpsObjectiveName:
		if len(r.rowIndex) > 0 {
			return errors.New("OBJNAME must come before ROWS")
		}
		r.objectiveName = string(bytes.Join(fields, []byte(" ")))
		return nil
	case mpsRows, mpsUserCuts:
		return r.readRow(fields)
	case mpsColumns:
		return r.readColumn(fields)
	case mpsSides, mpsRanges:
		return r.readSides(fields)
	case mpsBounds:
		return r.readBound(fields)
	case mpsSets:
		return r.readSet(fields)
	case mpsIndicators:
		return r.readIndicator(fields)
	}
	return fmt.Errorf("%s stands where the ROWS section should begin", quoted(fields[0]))
}

func (r *mpsReader) readSense(fields [][]byte) error {
	section, _ := lpSectionAt(fields[0])
	if len(fields) != 1 || section != lpMaximize && section != lpMinimize {
		return fmt.Errorf("OBJSENSE is %s; it must be MAX or MIN", quoted(bytes.Join(fields, []byte(" "))))
	}
	r.model.Maximize, r.senseGiven = section == lpMaximize, true
	return nil
}

func (r *mpsReader) readRow(fields [][]byte) error {
	if len(fields) != 2 || len(fields[0]) != 1 || !bytes.ContainsAny(fields[0], "NLGEnlge") {
		return errors.New("a line of ROWS must hold N, L, G or E and then a name")
	}
	code, name := fields[0][0]&^('a'-'A'), string(fields[1])
	if _, known := r.rowIndex[name]; known {
		return fmt.Errorf("there are two rows named %s", quoted(name))
	}
	switch {
	case code == 'N' && !r.hasObjective && (r.objectiveName == "" || r.objectiveName == name):
		r.rowIndex[name], r.hasObjective = objectiveRow, true
	case code == 'N' || r.section == mpsUserCuts:
		r.rowIndex[name] = droppedRow
	default:
		r.rowIndex[name] = int32(len(r.rows))
		r.rows = append(r.rows, mpsRow{code: code, lastColumn: -1, side: math.NaN(), span: math.NaN()})
		r.model.Rows = append(r.model.Rows, Row{Name: name})
	}
	return nil
}

type mpsEntry struct {
	row   int32
	value float64
}

// entries reads the one or two pairs of a row and a number that end a line.
func (r *mpsReader) entries(fields [][]byte, parse func([]byte) (float64, error)) (entries [2]mpsEntry, err error) {
	if len(fields) != 2 && len(fields) != 4 {
		return entries, errors.New("expected a name and then one or two pairs of a row and a number")
	}
	entries[1].row = droppedRow
	for k := range len(fields) / 2 {
		row, known := r.rowIndex[string(fields[2*k])]
		if !known {
			return entries, fmt.Errorf("the row %s is not in ROWS", quoted(fields[2*k]))
		}
		entries[k].row = row
		if entries[k].value, err = parse(fields[2*k+1]); err != nil {
			return entries, err
		}
	}
	if entries[0].row == entries[1].row && entries[0].row != droppedRow {
		return entries, fmt.Errorf("the line has two entries for row %s", quoted(fields[0]))
	}
	return entries, nil
}

func (r *mpsReader) readColumn(fields [][]byte) error {
	if len(fields) == 3 && isWord(fields[1], "MARKER") && !isDigit(fields[2][len(fields[2])-1]) {
		if !isWord(fields[2], "INTORG") && !isWord(fields[2], "INTEND") {
			return fmt.Errorf("the marker %s is not supported", quoted(fields[2]))
		}
		r.inMarkers = isWord(fields[2], "INTORG")
		return nil
	}
	entries, err := r.entries(fields[1:], parseCoefficient)
	if err != nil {
		return err
	}
	m := r.model
	j := int32(len(m.Columns) - 1)
	if j < 0 || m.Columns[j].Name != string(fields[0]) {
		if _, known := r.columns[string(fields[0])]; known {
			return fmt.Errorf("column %s appears again after other columns; its entries must stand together", quoted(fields[0]))
		}
		j = r.beginColumn(fields[0])
	}
	for k, entry := range entries {
		if entry.row == objectiveRow && r.costGiven || entry.row >= 0 && r.rows[entry.row].lastColumn == j {
			return fmt.Errorf("column %s has two entries for row %s", quoted(fields[0]), quoted(fields[1+2*k]))
		}
	}
	for _, entry := range entries {
		if entry.row == objectiveRow {
			m.Columns[j].Cost, r.costGiven = entry.value, true
		} else if entry.row >= 0 && entry.value != 0 {
			r.rows[entry.row].lastColumn = j
			m.Index, m.Value = append(m.Index, entry.row), append(m.Value, entry.value)
		}
	}
	return nil
}

// isWord compares a marker's word, whose quotes some writers leave out.
func isWord(field []byte, word string) bool {
	if len(field) == len(word)+2 && field[0] == '\'' {
		field = field[1 : len(field)-1]
	}
	return len(field) == len(word) && bytes.EqualFold(field, []byte(word))
}

func (r *mpsReader) beginColumn(name []byte) int32 {
	j := r.addColumn(name)
	r.model.Start = append(r.model.Start, int32(len(r.model.Index)))
	r.marks, r.costGiven = append(r.marks, unmarked), false
	if r.inMarkers {
		r.marks[j], r.model.Columns[j].Kind, r.model.Columns[j].Upper = markedOnly, Integer, 1
		r.declare(j, Marked)
	}
	return j
}

// useVector refuses a second named vector in a section, which some readers skip and others merge with the first.
func (r *mpsReader) useVector(name []byte) error {
	first := &r.vectors[r.section]
	if *first == "" {
		*first = string(name)
	} else if name != nil && *first != string(name) {
		return fmt.Errorf("the file is ambiguous: the section holds the vectors %s and %s, and readers differ on whether the second counts; keep one", quoted(*first), quoted(name))
	}
	return nil
}

func (r *mpsReader) readSides(fields [][]byte) error {
	var vector []byte
	if len(fields)%2 == 1 {
		vector, fields = fields[0], fields[1:]
	}
	entries, err := r.entries(fields, parseNumber)
	if err != nil {
		return err
	}
	if err := r.useVector(vector); err != nil {
		return err
	}
	for k, entry := range entries {
		if entry.row == objectiveRow && r.section == mpsSides {
			r.model.Offset = 0 - entry.value
		}
		if entry.row < 0 {
			continue
		}
		target := &r.rows[entry.row].side
		if r.section == mpsRanges {
			target = &r.rows[entry.row].span
		}
		if !math.IsNaN(*target) && *target != entry.value {
			return fmt.Errorf("row %s is given two different values", quoted(fields[2*k]))
		}
		*target = entry.value
	}
	return nil
}

// assemble turns the matrix from columns to rows, and sides and ranges into pairs of bounds.
func (r *mpsReader) assemble() {
	m := r.model
	if len(m.Rows) == 0 {
		m.Start = nil
		return
	}
	m.Start, m.Index, m.Value = transpose(append(m.Start, int32(len(m.Index))), m.Index, m.Value, len(m.Rows))
	for i, row := range r.rows {
		side, span := row.side, math.Abs(row.span)
		if math.IsNaN(side) {
			side = 0
		}
		lower, upper := side, side
		switch ranged := !math.IsNaN(span); {
		case row.code == 'L' && !ranged:
			lower = -Inf
		case row.code == 'G' && !ranged:
			upper = Inf
		case row.code == 'L' || row.code == 'E' && row.span < 0:
			lower -= span
		case ranged:
			upper += span
		}
		m.Rows[i].Lower, m.Rows[i].Upper = lower, upper
	}
}
