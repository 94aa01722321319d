// Package report turns a stored result into one HTML page that works offline.
//
// A page is made from the result's files alone, so a run and a later rebuild give the same bytes. Charts are SVG from
// Gonum's plot. All text passes through html/template or that library's escaping, and the page may load nothing.
package report

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// The files of a result that a page reads.
const (
	RecordFile      = "result.json"
	ScheduleFile    = "schedule.json"
	EvaluationsFile = "evaluations.csv"
	FrontFile       = "front.csv"
	TrajectoryFile  = "trajectory.json"
)

// RecordVersion is the newest format of [RecordFile].
const RecordVersion = 1

// Files opens a result's file by name, or returns an error that matches [fs.ErrNotExist].
type Files func(name string) (io.ReadCloser, error)

// record is the part of [RecordFile] that a page shows.
type record struct {
	FormatVersion         int
	Kind, Namespace, Name string
	Reason, Message       string
	RunHash, InputDigest  string
	ExitCode              int
	Notes                 []string
	Report                map[string]any
	Details               json.RawMessage
}

type page struct {
	record
	files    Files
	Sections []section
}

// section shows whichever of its parts are set.
type section struct {
	Title, Text string
	Charts      []figure
	Table       *grid
	Gantt       *gantt
	HTML        template.HTML
}

type grid struct {
	Header []string
	Rows   [][]string
}

func (g *grid) add(cells ...string) { g.Rows = append(g.Rows, cells) }

func (p *page) add(s section) { p.Sections = append(p.Sections, s) }

var (
	//go:embed page.html
	pageSource   string
	pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageSource)) })
)

var kinds = map[string][]func(*page) error{
	"SolveJob":        {(*page).addBounds, (*page).addSchedule},
	"TrainJob":        {(*page).addTraining},
	"OptimizeRun":     {(*page).addSearch},
	"SimulationBatch": {(*page).addBatch},
}

// Write writes the page of a result.
func Write(w io.Writer, files Files, views ...View) (err error) {
	defer func() { // the plotting library panics on data that it cannot draw
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a chart cannot be drawn: %v", cause)
		}
	}()
	p := &page{files: files}
	switch found, err := p.decode(RecordFile, &p.record); {
	case err != nil:
		return err
	case !found || kinds[p.Kind] == nil:
		return input.Errorf("%s is missing, or is not the record of a run", RecordFile)
	}
	if err := input.CheckVersion(RecordFile, p.FormatVersion, RecordVersion); err != nil {
		return err
	}
	for _, view := range views {
		if err := p.addView(view); err != nil {
			return err
		}
	}
	for _, add := range kinds[p.Kind] {
		if err := add(p); err != nil {
			return err
		}
	}
	return pageTemplate().Execute(w, p)
}

// read reports false if the result has no such file.
func (p *page) read(name string, read func(io.Reader) error) (found bool, err error) {
	content, err := p.files(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer content.Close()
	return true, read(content)
}

func (p *page) decode(name string, target any) (found bool, err error) {
	return p.read(name, func(r io.Reader) error {
		data, err := io.ReadAll(r)
		if err != nil {
			return err
		}
		return damaged(name, json.Unmarshal(data, target))
	})
}

func (p *page) details(target any) error {
	if p.Details == nil {
		return nil
	}
	return damaged(RecordFile, json.Unmarshal(p.Details, target))
}

func damaged(name string, err error) error {
	if err == nil {
		return nil
	}
	return input.Errorf("%s is damaged: %w", name, err)
}

// Figures lists the status's single values by name.
func (p *page) Figures() (figures [][2]string) {
	for _, name := range slices.Sorted(maps.Keys(p.Report)) {
		switch value := p.Report[name].(type) {
		case float64:
			figures = append(figures, [2]string{name, strconv.FormatFloat(value, 'g', 12, 64)})
		case string, bool:
			figures = append(figures, [2]string{name, fmt.Sprint(value)})
		}
	}
	return figures
}

func number(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }

func pairs(name, value string, values map[string]string) *grid {
	g := &grid{Header: []string{name, value}}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		g.add(key, values[key])
	}
	return g
}
