package plan

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/espalier-ops/espalier/solvercore/table"
)

// names numbers the jobs, machines, families or operators in the order in which they first appear.
type names struct {
	list   []string
	exact  map[string]int
	folded map[string]int
	loose  map[string]int // made when first needed
}

func fold(name string) string {
	return strings.TrimRight(strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " ")), ".,")
}

// loosen keeps only a name's letters and digits, and no zeros that pad a number.
func loosen(name string) string {
	var kept []rune
	inNumber := false
	for _, r := range fold(name) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) && (r != '0' || inNumber) {
			kept = append(kept, r)
		}
		inNumber = unicode.IsDigit(r) && (r != '0' || inNumber)
	}
	return string(kept)
}

// add returns a name's number. Two spellings of one name would silently double a machine or split a job, so they are a fault.
func (n *names) add(s *sheet, row table.Row, meaning role, name string) int {
	if number, known := n.exact[name]; known {
		return number
	}
	if n.exact == nil {
		n.exact, n.folded = map[string]int{}, map[string]int{}
	}
	key := fold(name)
	number, known := n.folded[key]
	if known {
		s.cellFault(row, meaning, "%q and %q may or may not be the same %s; spell them alike, or further apart", n.list[number], name, meaning)
	} else {
		number = len(n.list)
		n.folded[key], n.list = number, append(n.list, name)
	}
	n.exact[name] = number
	return number
}

// find returns the number of a name that another table or column uses, in any letter case.
func (n *names) find(name string) (int, bool) {
	if number, known := n.exact[name]; known {
		return number, true
	}
	number, known := n.folded[fold(name)]
	return number, known
}

// refer is find, but reports a name that differs from a known one only in its punctuation.
func (n *names) refer(s *sheet, row table.Row, meaning role, name string) (int, bool) {
	number, known := n.find(name)
	if known {
		return number, true
	}
	if n.loose == nil {
		n.loose = map[string]int{}
		for i, own := range n.list {
			n.loose[loosen(own)] = i
		}
	}
	if near, ok := n.loose[loosen(name)]; ok {
		s.cellFault(row, meaning, "%q may or may not be the operations' %q; spell them alike, or further apart", name, n.list[near])
	}
	return 0, false
}

var (
	eitherSeparator = regexp.MustCompile(`(?i)\s*\|\s*|\s+or\s+|\s*/\s*`)
	bothSeparator   = regexp.MustCompile(`(?i)\s*[+&]\s*|\s+and\s+`)
	listSeparator   = regexp.MustCompile(`\s*[,;\n]\s*`)
	lastLabel       = regexp.MustCompile(`[-_ ]*(\d+|\b\pL)$`)
	surelyEither    = regexp.MustCompile(`(?i)\||\sor\s`)
)

func split(text string, separator *regexp.Regexp) []string {
	return slices.DeleteFunc(separator.Split(text, -1), func(part string) bool { return part == "" })
}

// lists reads the cells of a column that may name several machines or operators. A separator may also be part of a name,
// so it goes by whether the parts stand alone in other cells.
type lists struct {
	s       *sheet
	meaning role
	alone   map[string]bool     // every cell, folded
	read    map[string][]string // by cell
}

func newLists(s *sheet, meaning role) *lists {
	l := &lists{s: s, meaning: meaning, alone: map[string]bool{}, read: map[string][]string{}}
	seen := map[string]bool{}
	for _, row := range s.Rows {
		if text := s.text(row, meaning); !seen[text] {
			seen[text], l.alone[fold(text)] = true, true
		}
	}
	return l
}

func (l *lists) known(parts []string) (count int) {
	for _, part := range parts {
		if len(parts) > 1 && l.alone[fold(part)] {
			count++
		}
	}
	return count
}

// areSiblings reports whether some names differ only in a last number or letter, as in CNC-1/CNC-2 and CNC-1/2.
func areSiblings(parts []string) bool {
	if len(parts) < 2 {
		return false
	}
	stem := lastLabel.ReplaceAllString(fold(parts[0]), "")
	for _, part := range parts[1:] {
		if own := lastLabel.ReplaceAllString(fold(part), ""); own != stem && own != "" {
			return false
		}
	}
	return stem != "" && stem != fold(parts[0])
}

// alternatives returns the names in a cell, of which one is to be chosen.
func (l *lists) alternatives(row table.Row) []string {
	text := l.s.text(row, l.meaning)
	parts, done := l.read[text]
	if !done {
		parts = l.parse(row, text)
		l.read[text] = parts
	}
	return parts
}

func (l *lists) parse(row table.Row, text string) []string {
	either := split(text, eitherSeparator)
	spaced := strings.Contains(text, " / ")
	switch {
	case len(either) < 2:
	case surelyEither.MatchString(text):
		return either
	case l.known(either) == len(either), spaced && (l.known(either) > 0 || l.meaning == operatorRole):
		if c := l.s.columns[l.meaning]; !c.noted {
			c.noted = true
			l.s.notef("a cell such as %q in column %q is read as a choice of one", text, l.s.title(c))
		}
		return either
	case l.known(either) > 0, spaced, areSiblings(either):
		l.s.cellFault(row, l.meaning, "%q may be one %s or a choice; write a choice as %q, and one name with no slash", text, l.meaning, strings.Join(either, " | "))
	}
	if listed := split(text, listSeparator); l.known(listed) > 0 || areSiblings(listed) {
		l.s.cellFault(row, l.meaning, "%q may mean either or both; write a choice as %q", text, strings.Join(listed, " | "))
	}
	if joined := split(text, bothSeparator); l.meaning == machineRole && (l.known(joined) > 0 || areSiblings(joined)) {
		l.s.cellFault(row, l.meaning, "%q seems to be several machines at once; keep one here, and name the others in a column operator", text)
	}
	return []string{text}
}
