package milp

import (
	"bytes"
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file undoes what mail programs, web pages and word processors do to a model's text.

const operators = "+-<>=:*^"

// plainForm returns the ASCII that a typographic character stands for.
func plainForm(r rune) (plain string, found bool) {
	switch r {
	case '\u200b', '\u2060', '\ufeff', '\u00ad': // of no width
		return "", true
	case '−', '–', '—', '‐', '‑':
		return "-", true
	case '≤', '⩽':
		return "<=", true
	case '≥', '⩾':
		return ">=", true
	case '×', '·', '⋅':
		return "*", true
	case '→':
		return "->", true
	}
	return " ", r >= utf8.RuneSelf && unicode.IsSpace(r)
}

func isASCII(text []byte) bool {
	var bits byte
	for _, c := range text {
		bits |= c
	}
	return bits < utf8.RuneSelf
}

// decodeRune is [utf8.DecodeRune], but also knows Latin-1's no-break space.
func decodeRune(text []byte) (r rune, size int) {
	if len(text) > 0 && text[0] == 0xa0 {
		return '\u00a0', 1
	}
	return utf8.DecodeRune(text)
}

// plainText returns the line with its typographic characters replaced, and the first of them, or 0.
// Those inside a name stay if keep says so, as names come from data: "New York" may hold a no-break space.
func plainText(line []byte, keep func(rune) bool) (text []byte, first rune) {
	if isASCII(line) {
		return line, 0
	}
	endsWord := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(operators, r) }
	inWord, inName := false, false
	for len(line) > 0 {
		r, size := decodeRune(line)
		next, nextSize := decodeRune(line[size:])
		plain, typographic := plainForm(r)
		switch {
		case typographic && inName && nextSize > 0 && !endsWord(next) && keep(r):
			typographic = false
		case typographic && plain != "", endsWord(r):
			inWord, inName = false, false
		case !inWord && !typographic:
			inWord, inName = true, r != '.' && !unicode.IsDigit(r)
		}
		if typographic {
			text = append(text, plain...)
			first = cmp.Or(first, r)
		} else {
			text = append(text, line[:size]...)
		}
		line = line[size:]
	}
	return text, first
}

func keepAll(rune) bool  { return true }
func keepNone(rune) bool { return false }

// keepJoiners keeps the characters that join words more often than they stand for an operator.
func keepJoiners(r rune) bool { return strings.ContainsRune("–—‐‑×·", r) }

// operands returns the names that a column's name would use if it were an expression, such as x and y for "2x-y".
// It returns nil for a name that has no such reading.
func operands(name string) (names [][]byte) {
	if !isDigit(name[0]) && !strings.ContainsAny(name, "+-:") && isASCII([]byte(name)) {
		return nil
	}
	text, _ := plainText([]byte(name), keepNone)
	text = text[bytes.LastIndexByte(text, ':')+1:]
	for piece := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || strings.ContainsRune(operators, r) }) {
		if rest := piece[numberLength(piece):]; len(rest) > 0 {
			names = append(names, rest)
		}
	}
	if len(names) == 1 && string(names[0]) == name {
		return nil
	}
	return names
}
