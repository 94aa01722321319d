package milp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// ErrNotMILP is wrapped by the error for a file that does not even begin as MPS, LP or .nl, as opposed to a broken one.
var ErrNotMILP = errors.New("not an MPS or LP file")

var (
	errQuadratic = errors.New("the model has quadratic terms, and only linear models are supported")
	errTooLarge  = fmt.Errorf("the model passes the limit of %d rows, columns or coefficients", maxEntries)
)

// ReadFile is [Read] for a path.
func ReadFile(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, input.Errorf("%w", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, input.Errorf("%s: %w: it is a folder", path, ErrNotMILP)
	}
	return Read(file, path)
}

// Read reads a model in fixed MPS, free MPS, CPLEX's LP format or AMPL's .nl, compressed with gzip or not. The content alone
// decides which; name is for messages. A fault in the file is an [input.Error], and the model that comes back is valid.
func Read(r io.Reader, name string) (*Model, error) {
	l, err := newLines(r, name)
	if err != nil {
		return nil, err
	}
	model, err := readByContent(l)
	if err != nil {
		return nil, err
	}
	if err := model.Validate(); err != nil {
		return nil, input.Errorf("%s: %w", name, err)
	}
	return model, nil
}

// readByContent picks the format from the first line that is not a comment in either.
func readByContent(l *lines) (*Model, error) {
	if isNL(l) {
		return readNL(l)
	}
	d := newDraft(l)
	var sense pulpSense
	for l.next() {
		line, _ := plainText(l.line, keepNone)
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		if line[0] == '*' || line[0] == '\\' {
			d.dialect.observe(line)
			sense.observeComment(line, l.number)
			continue
		}
		l.repeated = true
		if section, _ := lpSectionAt(line); section == lpMinimize || section == lpMaximize || section == lpConstraints {
			return readLP(d)
		}
		switch word := string(bytes.ToUpper(line[:wordEnd(line)])); {
		case word == "NAME" || word == "ROWS" || word == "OBJSENSE" || word == "OBJSENS" || word == "OBJNAME":
			return readMPS(d, sense)
		case word == "MAX:" || word == "MIN:" || word == "/*":
			return nil, input.Errorf("%s:%d: %w: it looks like lp_solve's format, and the LP format read here is CPLEX's", l.name, l.number, ErrNotMILP)
		case l.text.err != nil:
			return nil, l.err()
		}
		return nil, input.Errorf("%s:%d: %w: it begins with %s, not with NAME, ROWS, Minimize or Maximize", l.name, l.number, ErrNotMILP, quoted(line))
	}
	switch err := l.err(); {
	case errors.Is(err, errBinary):
		return nil, input.Errorf("%s: %w: %w", l.name, ErrNotMILP, errBinary)
	case err != nil:
		return nil, err
	}
	return nil, input.Errorf("%s: %w: it is empty, or holds only comments", l.name, ErrNotMILP)
}

func wordEnd(text []byte) int {
	end := 0
	for end < len(text) && !isBlank(text[end]) {
		end++
	}
	return end
}
