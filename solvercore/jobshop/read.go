package jobshop

import (
	"bufio"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// MaxFileBytes limits the text of a shop or a schedule.
const MaxFileBytes = 256 << 20

// ErrNotShop is what [Read] wraps when the text is in none of the job-shop formats, as opposed to a damaged shop.
var ErrNotShop = errors.New("not a job shop")

// IsLayout reports whether a text starts as a shop in one of the layouts of the literature does.
func IsLayout(start string) bool {
	_, _, found := findHeader(contentLines(start))
	return found
}

// Read reads a shop in the standard layout, Taillard's or Brandimarte's, telling them apart by content. The name is
// for messages, but its extension settles a doubt: a .fjs file is in Brandimarte's layout.
//
// If the text is something else, such as a MILP, Read has consumed only its start, and the error wraps [ErrNotShop].
func Read(name string, r io.Reader) (*Shop, error) {
	const recogniseWithin = 64 << 10
	text := bufio.NewReaderSize(input.Text(r), recogniseWithin)
	start, err := text.Peek(recogniseWithin)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !IsLayout(string(start)) {
		return nil, input.Errorf("%s: %w: it has no line with the numbers of jobs and machines, and no columns job, machine and duration", name, ErrNotShop)
	}
	shop, err := readLayout(name, text, strings.EqualFold(path.Ext(name), ".fjs"))
	if err != nil {
		return nil, err
	}
	if err := shop.Validate(); err != nil {
		return nil, input.Errorf("%s: %w", name, err)
	}
	return shop, nil
}

func readLayout(name string, r io.Reader, flexible bool) (*Shop, error) {
	text, err := readAll(name, r)
	if err != nil {
		return nil, err
	}
	h, body, _ := findHeader(contentLines(text))
	shop, err := parseLayout(h, body, strings.HasSuffix(text, "\n") || strings.HasSuffix(text, "\r"), flexible)
	if err != nil {
		return nil, input.Errorf("%s: %w", name, err)
	}
	return shop, nil
}

func readAll(name string, r io.Reader) (string, error) {
	var text strings.Builder
	if _, err := io.Copy(&text, io.LimitReader(r, MaxFileBytes+1)); err != nil {
		return "", err
	}
	if text.Len() > MaxFileBytes {
		return "", input.Errorf("%s: larger than the limit of %d MiB", name, MaxFileBytes>>20)
	}
	return text.String(), nil
}
