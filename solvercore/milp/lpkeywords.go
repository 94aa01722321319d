package milp

import (
	"bytes"
	"fmt"
	"slices"
)

// This file tells the keywords of the LP format from columns with the same names, such as "bin", "gen" and "end".

type lpSection uint8

const (
	lpNone lpSection = iota
	lpMinimize
	lpMaximize
	lpConstraints
	lpUserCuts
	lpBounds
	lpGeneral
	lpBinary
	lpSemi
	lpSets
	lpUnsupported
	lpEnd
)

var lpSections = map[string]lpSection{
	"min": lpMinimize, "minimize": lpMinimize, "minimise": lpMinimize, "minimum": lpMinimize,
	"max": lpMaximize, "maximize": lpMaximize, "maximise": lpMaximize, "maximum": lpMaximize,
	"subject to": lpConstraints, "such that": lpConstraints, "st": lpConstraints, "st.": lpConstraints, "s.t.": lpConstraints,
	"lazy constraints": lpConstraints, "user cuts": lpUserCuts,
	"bounds": lpBounds, "bound": lpBounds,
	"general": lpGeneral, "generals": lpGeneral, "gen": lpGeneral, "integer": lpGeneral, "integers": lpGeneral, "int": lpGeneral,
	"binary": lpBinary, "binaries": lpBinary, "bin": lpBinary,
	"semi-continuous": lpSemi, "semi": lpSemi, "semis": lpSemi, "sos": lpSets,
	"general constraints": lpUnsupported, "gencons": lpUnsupported, "pwl": lpUnsupported, "pwlobj": lpUnsupported, "scenario": lpUnsupported,
	"end": lpEnd,
}

// lpSectionAt returns the section whose keyword, of one or two words, begins the text, and the keyword's length.
func lpSectionAt(text []byte) (section lpSection, length int) {
	var buffer [24]byte // longer than any keyword
	words, end := buffer[:0], 0
	for range 2 {
		word := text[end : end+wordEnd(text[end:])]
		if len(word) == 0 || len(words)+len(word) >= len(buffer) {
			break
		}
		for _, c := range word {
			if 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			if c < 'a' && c != '.' && c != '-' || c > 'z' { // as in most names, and in no keyword
				return section, length
			}
			words = append(words, c)
		}
		if found := lpSections[string(words)]; found != lpNone {
			section, length = found, end+len(word)
		}
		words, end = append(words, ' '), skipBlanks(text, end+len(word))
	}
	return section, length
}

// isList reports whether the section holds bare names.
func (s lpSection) isList() bool { return s == lpGeneral || s == lpBinary || s == lpSemi }

func (s lpSection) isObjective() bool { return s == lpMinimize || s == lpMaximize }

// takeKeyword takes the word that begins a line if it is a keyword there.
func (t *lpTokens) takeKeyword() bool {
	section, length := lpSectionAt(t.rest)
	if section == lpNone || t.isName(section, length) {
		return false
	}
	t.section, t.headingIndent = section, t.indent
	t.take(keywordToken, length, length)
	if level := bytes.TrimSpace(t.rest); wordEnd(t.token) < length && len(level) == 1 && isDigit(level[0]) {
		t.rest = nil // Gurobi's "Lazy Constraints 2"
	}
	return true
}

// isName decides whether the first bytes of the line, which spell the keyword of a section, are a label or a column.
func (t *lpTokens) isName(section lpSection, length int) bool {
	word, after := t.rest[:length], bytes.TrimSpace(t.rest[length:])
	switch known := t.namesColumn(word); {
	case wordEnd(word) < length: // of two words
		return false
	case len(after) > 0 && (after[0] == ':' || section == lpEnd):
		return true
	case !known && (len(after) > 0 && isSense(after[0]) || bytes.EqualFold(after, []byte("free"))):
		t.noteKeywordColumn(word)
		return true
	case t.kind == keywordToken && t.section.isObjective() && t.indent > t.headingIndent:
		if section == lpConstraints && len(after) == 0 && t.dialect == unknownDialect {
			return false // after an empty objective
		}
		t.noteKeywordColumn(word)
		return true
	case !known && section == lpConstraints && t.section == section && len(after) > 0:
		t.noteKeywordColumn(word)
		return true
	case !known:
		return false
	case t.section.isList():
		return t.isListedName(section, word, len(after) > 0)
	}
	return t.indent > t.headingIndent || len(after) > 0
}

// isListedName decides for a word that names a column and spells a keyword, where either could stand.
func (t *lpTokens) isListedName(section lpSection, word []byte, followed bool) bool {
	headings := []string{"Binaries", "Generals", "Semis", "SOS", "End"} // as PuLP and CBC spell those that can follow a list
	switch {
	case t.indent > t.headingIndent:
		return true
	case t.dialect.indentsLists() || t.listIndent > t.indent:
		return false
	case section == t.section, t.dialect != unknownDialect && !slices.Contains(headings, string(word)):
		t.noteKeywordColumn(word)
		return true
	}
	line, name, next := t.number, quoted(word), []byte(nil)
	if !followed {
		next = t.peek()
	}
	switch {
	case section == lpEnd && next == nil, next != nil && skipBlanks(next, 0) > t.indent:
		return false
	case section == lpEnd:
		t.noteKeywordColumn(t.rest)
		return true
	}
	if t.ambiguity == nil {
		t.ambiguity = t.faultAt(line, fmt.Errorf("the file is ambiguous: %s could name the column or begin a section; "+
			"indent the names in the lists, or rename the column", name))
	}
	return true
}

func (t *lpTokens) noteKeywordColumn(word []byte) {
	t.note("%s was read as a column, though other solvers may take it for a keyword", quoted(word))
}
