package jobshop

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// This file holds the three layouts of the literature. Each opens with a line of sizes, which may follow a title.

// line is a line of text that is neither blank nor a comment.
type line struct {
	number int
	text   string
}

func contentLines(text string) []line {
	var lines []line
	number := 0
	for content := range strings.SplitSeq(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		number++
		content, _, _ = strings.Cut(content, "#")
		if content = strings.TrimSpace(content); content != "" {
			lines = append(lines, line{number, content})
		}
	}
	return lines
}

func (l line) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", l.number, fmt.Errorf(format, args...))
}

func (l line) is(word string) bool { return strings.EqualFold(strings.TrimSuffix(l.text, ":"), word) }

func (l line) integers() ([]int, error) {
	var values []int
	for field := range strings.FieldsSeq(l.text) {
		value, err := strconv.Atoi(field)
		if err != nil {
			return nil, l.errorf("%.40q is not a whole number", field)
		}
		values = append(values, value)
	}
	return values, nil
}

// header is the line of sizes.
type header struct {
	line
	jobs, machines int
	fields         int
}

// findHeader returns the line of sizes and what follows it, if the text is in one of the layouts.
func findHeader(lines []line) (header, []line, bool) {
	const mostTitleLines = 8
	for i, l := range lines[:min(len(lines), mostTitleLines+1)] {
		if l.is("ROWS") { // an MPS file, whose names may be numbers
			break
		}
		fields := strings.Fields(l.text)
		if len(fields) < 2 || len(fields) > 6 || slices.ContainsFunc(fields[2:], notNumber) {
			continue
		}
		jobs, jobsErr := strconv.Atoi(fields[0])
		machines, machinesErr := strconv.Atoi(fields[1])
		if jobsErr == nil && machinesErr == nil {
			return header{l, jobs, machines, len(fields)}, lines[i+1:], true
		}
	}
	return header{}, nil, false
}

func notNumber(field string) bool {
	_, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
	return err != nil
}

// parseLayout reads the body in the layout that it fits. Brandimarte's may lack its third header number,
// and then looks much like the standard one: flexibleFirst says which to believe.
func parseLayout(h header, body []line, endsInNewline, flexibleFirst bool) (*Shop, error) {
	switch {
	case h.jobs < 1 || h.jobs > MaxOperations:
		return nil, h.errorf("the number of jobs, %d, is not between 1 and %d", h.jobs, MaxOperations)
	case h.machines < 1 || h.machines > MaxMachines:
		return nil, h.errorf("the number of machines, %d, is not between 1 and %d", h.machines, MaxMachines)
	case h.fields > 3 || len(body) > 0 && body[0].is("Times"):
		return parseTaillard(h, body)
	case h.fields == 3 || flexibleFirst:
		return parseBrandimarte(h, body)
	}
	shop, err := parseStandard(h, body, endsInNewline)
	if err != nil {
		if flexible, flexibleErr := parseBrandimarte(h, body); flexibleErr == nil {
			return flexible, nil
		}
	}
	return shop, err
}

// jobRows reads one line of numbers for each job.
func (h header) jobRows(body []line) ([][]int, error) {
	if len(body) < h.jobs {
		return nil, h.errorf("%d jobs are announced, but only %d lines follow: is the file cut short?", h.jobs, len(body))
	}
	if len(body) > h.jobs {
		return nil, body[h.jobs].errorf("text follows the last of the %d jobs; a file holds one shop, with one job a line", h.jobs)
	}
	rows := make([][]int, h.jobs)
	for j, l := range body {
		var err error
		if rows[j], err = l.integers(); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func parseStandard(h header, body []line, endsInNewline bool) (*Shop, error) {
	rows, err := h.jobRows(body)
	if err != nil {
		return nil, err
	}
	routes := make([][]Choice, h.jobs)
	for j, row := range rows {
		if len(row)%2 != 0 {
			return nil, body[j].errorf("a job is pairs of machine and duration, but this line has %d numbers", len(row))
		}
		if slices.Equal(row[len(row)-2:], []int{-1, -1}) { // some collections end each job so
			row = row[:len(row)-2]
		}
		for pair := range slices.Chunk(row, 2) {
			routes[j] = append(routes[j], Choice{Machine: pair[0], Duration: pair[1]})
		}
	}
	// A job may skip machines, so only the missing line end tells a short last job from a damaged one.
	last := h.jobs - 1
	irregular := func(route []Choice) bool { return len(route) != h.machines }
	if !endsInNewline && last > 0 && len(routes[last]) < h.machines && !slices.ContainsFunc(routes[:last], irregular) {
		return nil, body[last].errorf("the last job is shorter than the others and has no line end: is the file cut short?")
	}
	shop := FromRoutes(h.machines, routes)
	return shop, numberMachines(shop, body, 0)
}

func parseTaillard(h header, body []line) (*Shop, error) {
	split := slices.IndexFunc(body, func(l line) bool { return l.is("Machines") })
	if split < 0 || !body[0].is("Times") {
		return nil, h.errorf(`Taillard's layout needs a line "Times" and a line "Machines", each above its matrix`)
	}
	var matrices [2][][]int
	for i, lines := range [][]line{body[1:split], body[split+1:]} {
		var err error
		if matrices[i], err = h.jobRows(lines); err != nil {
			return nil, err
		}
		for j, row := range matrices[i] {
			if len(row) != h.machines {
				return nil, lines[j].errorf("there are %d numbers for %d machines", len(row), h.machines)
			}
		}
	}
	routes := make([][]Choice, h.jobs)
	for j := range routes {
		for k, duration := range matrices[0][j] {
			routes[j] = append(routes[j], Choice{Machine: matrices[1][j][k], Duration: duration})
		}
	}
	shop := FromRoutes(h.machines, routes)
	return shop, numberMachines(shop, body[split+1:], 1)
}

func parseBrandimarte(h header, body []line) (*Shop, error) {
	rows, err := h.jobRows(body)
	if err != nil {
		return nil, err
	}
	shop := &Shop{Machines: make([]string, h.machines), Jobs: make([]Job, h.jobs)}
	for j, row := range rows {
		count, rest := row[0], row[1:]
		if count < 0 {
			return nil, body[j].errorf("the number of operations, %d, is negative", count)
		}
		for step := 1; step <= count; step++ {
			if len(rest) == 0 || rest[0] > (len(rest)-1)/2 {
				return nil, body[j].errorf("the line ends within operation %d of %d", step, count)
			}
			if rest[0] < 1 {
				return nil, body[j].errorf("operation %d has %d machines", step, rest[0])
			}
			operation := Operation{Step: step, Choices: make([]Choice, rest[0])}
			for c := range operation.Choices {
				operation.Choices[c] = Choice{Machine: rest[1+2*c], Duration: rest[2+2*c]}
			}
			rest = rest[1+2*rest[0]:]
			shop.Jobs[j].Operations = append(shop.Jobs[j].Operations, operation)
		}
		if len(rest) > 0 {
			return nil, body[j].errorf("%d numbers follow the last of the %d operations", len(rest), count)
		}
	}
	return shop, numberMachines(shop, body, 1)
}

// numberMachines turns the file's machine numbers into indexes, and names jobs and machines as the file counts.
// It counts from the layout's usual first number unless the file shows otherwise. lines has a line for each job.
func numberMachines(shop *Shop, lines []line, first int) error {
	count := len(shop.Machines)
	usesZero, usesCount := false, false
	for _, job := range shop.Jobs {
		for _, operation := range job.Operations {
			for _, choice := range operation.Choices {
				usesZero = usesZero || choice.Machine == 0
				usesCount = usesCount || choice.Machine == count
			}
		}
	}
	if usesZero && !usesCount {
		first = 0
	} else if usesCount && !usesZero {
		first = 1
	}
	shop.Machines = numberedNames(first, count)
	for j := range shop.Jobs {
		shop.Jobs[j].Name = strconv.Itoa(first + j)
		for _, operation := range shop.Jobs[j].Operations {
			for c, choice := range operation.Choices {
				if choice.Machine < first || choice.Machine >= first+count {
					return lines[j].errorf("machine %d is not between %d and %d", choice.Machine, first, first+count-1)
				}
				operation.Choices[c].Machine -= first
			}
		}
	}
	return nil
}

// WriteStandard writes a classic shop in the standard layout, which keeps no names.
func (s *Shop) WriteStandard(w io.Writer) error {
	if s.Flexible() {
		return errors.New("the standard layout cannot hold a choice of machines")
	}
	if !s.Plain() {
		return errors.New("the standard layout cannot hold the shop's rules")
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%d %d\n", len(s.Jobs), len(s.Machines))
	for _, job := range s.Jobs {
		pairs := make([]string, len(job.Operations))
		for k, operation := range job.Operations {
			if operation.Release > 0 {
				return errors.New("the standard layout cannot hold release times")
			}
			pairs[k] = fmt.Sprintf("%d %d", operation.Choices[0].Machine, operation.Choices[0].Duration)
		}
		if len(pairs) == 0 {
			pairs = []string{"-1 -1"}
		}
		fmt.Fprintln(out, strings.Join(pairs, " "))
	}
	return out.Flush()
}
