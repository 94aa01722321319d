package milp

import "bytes"

func skipBlanks(text []byte, at int) int {
	for at < len(text) && isBlank(text[at]) {
		at++
	}
	return at
}

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	nameToken
	keywordToken // first on its line; where only a name can stand, it is one
	labelToken   // a name and a colon
	setToken     // a name and two colons
	numberToken
	signToken
	senseToken
	arrowToken
	otherToken
)

// lpTokens is a cursor on the tokens of an LP file. A token's text lasts until advance.
type lpTokens struct {
	*draft
	kind       tokenKind
	token      []byte
	startsLine bool
	rest       []byte // of the line
	inSet      bool   // a colon parts a column from its weight

	section lpSection // of the last keyword
	// The indentation of this line, of the last keyword, and of the last name in a list.
	indent, headingIndent, listIndent int
	// ambiguity is set at a word that could be a keyword or a column. It is the cause of any fault that follows.
	ambiguity error
}

// endsName marks the bytes that cannot be part of a name.
var endsName = func() (table [256]bool) {
	for c := range table {
		table[c] = isBlank(byte(c)) || bytes.IndexByte([]byte(operators), byte(c)) >= 0
	}
	return table
}()

func (t *lpTokens) take(kind tokenKind, length, skip int) {
	t.kind, t.token, t.rest = kind, t.rest[:length], t.rest[skip:]
}

func isSense(c byte) bool { return c == '<' || c == '>' || c == '=' }

// nextLine returns the next line that holds more than a comment, without the comment. It returns nil at the end of the file.
func (t *lpTokens) nextLine() []byte {
	keep := keepJoiners
	if t.dialect != unknownDialect {
		keep = keepAll
	}
	for t.next() {
		text, _, _ := bytes.Cut(t.line, []byte(`\`))
		text = t.plain(text, keep)
		if skipBlanks(text, 0) < len(text) {
			return text
		}
	}
	return nil
}

// peek returns what nextLine will.
func (t *lpTokens) peek() []byte {
	t.rest = bytes.Clone(t.rest)
	next := t.nextLine()
	t.repeated = next != nil
	return next
}

func (t *lpTokens) advance() {
	t.rest = t.rest[skipBlanks(t.rest, 0):]
	t.startsLine = len(t.rest) == 0
	if t.startsLine {
		line := t.nextLine()
		if line == nil {
			t.take(endOfFile, 0, 0)
			return
		}
		t.indent = skipBlanks(line, 0)
		t.rest = line[t.indent:]
	}
	if t.startsLine && (t.takeKeyword() || t.takeOddLabel()) {
		return
	}
	text := t.rest
	switch c := text[0]; {
	case bytes.HasPrefix(text, []byte("->")):
		t.take(arrowToken, 2, 2)
	case c == '+' || c == '-':
		t.take(signToken, 1, 1)
	case isSense(c):
		length := 1
		if len(text) > 1 && (text[1] == '=' || c == '=' && (text[1] == '<' || text[1] == '>')) {
			length = 2
		}
		t.take(senseToken, length, length)
	case endsName[c] || c == '[':
		t.take(otherToken, 1, 1)
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		t.takeNumber()
	default:
		t.takeName()
	}
}

// takeOddLabel accepts a label that begins a line even if it could not be a column's name, such as "2:" or "a-b:".
func (t *lpTokens) takeOddLabel() bool {
	end := wordEnd(t.rest)
	if end < 2 || t.rest[end-1] != ':' || t.rest[end-2] == ':' || !t.dialect.spacesTerms() && bytes.IndexByte(t.rest, ':') < end-1 {
		return false
	}
	t.take(labelToken, end-1, end)
	return true
}

// takeNumber takes a word such as 2x for a name if the file's writer would have put a space in it.
func (t *lpTokens) takeNumber() {
	length := numberLength(t.rest)
	if t.dialect.spacesTerms() && t.nameLength() > length {
		t.takeName()
		return
	}
	t.take(numberToken, length, length)
}

// nameLength lets a name hold any sign between square brackets, as in x[a-b].
func (t *lpTokens) nameLength() int {
	text, inBrackets := t.rest, false
	for end, c := range text {
		if endsName[c] && (isBlank(c) || !inBrackets && !t.joins(text[end:])) {
			return end
		}
		inBrackets = c == '[' || inBrackets && c != ']'
	}
	return len(text)
}

// joins reports whether the operator that begins the text is part of a name, as in ship_2025-01-31 and shift_08:00.
func (t *lpTokens) joins(text []byte) bool {
	switch {
	case !t.dialect.spacesTerms():
		return false
	case text[0] == ':':
		return !t.inSet && t.section != lpSets && len(text) > 1 && !endsName[text[1]]
	}
	return text[0] == '+' || text[0] == '-' && !bytes.HasPrefix(text, []byte("->"))
}

func (t *lpTokens) takeName() {
	text, end := t.rest, t.nameLength()
	switch colon := skipBlanks(text, end); {
	case bytes.HasPrefix(text[colon:], []byte("::")):
		t.take(setToken, end, colon+2)
	case bytes.HasPrefix(text[colon:], []byte(":")):
		t.take(labelToken, end, colon+1)
	default:
		t.take(nameToken, end, end)
	}
}

// numberLength measures the number that begins the text. A name may follow with no space, as in 3e or 2x.
func numberLength(text []byte) int {
	digitAt := func(at int) bool { return at < len(text) && isDigit(text[at]) }
	end := 0
	for end < len(text) {
		switch c := text[end]; {
		case isDigit(c) || c == '.' || c == '/' && digitAt(end+1), (c == 'e' || c == 'E') && digitAt(end+1):
			end++
		case (c == 'e' || c == 'E') && digitAt(end+2) && (text[end+1] == '+' || text[end+1] == '-'):
			end += 2
		default:
			return end
		}
	}
	return end
}
