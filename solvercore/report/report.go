// Package report turns stored results into HTML pages that work offline.
//
// A page is made from the result's files alone, so a run and a later rebuild give the same bytes. It leads with a
// verdict in plain words. Go lays out the text and tables, and describes each chart as JSON, which the scripts in assets
// draw. All text passes through html/template, and the page may load nothing.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// The files of a result that a page reads.
const (
	RecordFile      = "result.json"
	ScheduleFile    = "schedule.json"
	EvaluationsFile = "evaluations.csv"
	ModelsFile      = "models.json"
	FrontFile       = "front.csv"
	TrajectoryFile  = "trajectory.json"
)

// Files opens a result's file by name, or returns an error that matches [fs.ErrNotExist].
type Files func(name string) (io.ReadCloser, error)

// page is the layout of one result.
type page struct {
	record
	layout
	files Files
}

var kinds = map[string]struct {
	noun string
	add  func(*page) error
}{
	"SolveJob":        {"Solve", (*page).addSolve},
	"TrainJob":        {"Training", (*page).addTraining},
	"OptimizeRun":     {"Design search", (*page).addSearch},
	"SimulationBatch": {"Batch of simulations", (*page).addBatch},
}

// Write writes the page of a result.
func Write(w io.Writer, files Files, views ...View) error {
	return WriteWithTrend(w, files, views, nil, nil)
}

// WriteWithTrend ends the page with how the job's runs have fared, which come oldest first, and adds some notes.
func WriteWithTrend(w io.Writer, files Files, views []View, runs []Run, notes []string) error {
	p := &page{files: files}
	found, err := p.read(RecordFile, p.record.decode)
	if err != nil {
		return err
	} else if !found {
		return input.Errorf("%s is missing", RecordFile)
	}
	p.describe()
	p.Remarks = slices.Concat(p.Notes, notes)
	for _, view := range views {
		if err := p.addView(view); err != nil {
			return err
		}
	}
	if err := kinds[p.Kind].add(p); err != nil {
		return err
	}
	if len(runs) > 1 {
		p.add(trend("This job's runs", runs))
	}
	return p.write(w)
}

// describe fills in what every kind's page has. A kind then puts the verdict in its own words.
func (p *page) describe() {
	p.Title, p.Subtitle = p.fullName(), kinds[p.Kind].noun
	if !p.Finished.IsZero() {
		p.Subtitle += ", finished " + moment(p.Finished)
	}
	ending := p.ending()
	p.Verdict = verdict{Tone: ending.tone, Headline: ending.words + "."}
	p.Footer = fmt.Sprintf("%s %s, run %s", p.Kind, p.fullName(), p.RunHash)
	if p.InputDigest != "" {
		p.Footer += ", on inputs with the digest " + strings.TrimPrefix(p.InputDigest, "sha256:")
	}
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
	return p.read(name, func(r io.Reader) error { return decodeJSON(name, r, target) })
}

func (p *page) details(target any) error {
	if p.Details == nil {
		return nil
	}
	return damaged(RecordFile, json.Unmarshal(p.Details, target))
}

func decodeJSON(name string, r io.Reader, target any) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	return damaged(name, json.Unmarshal(data, target))
}

func damaged(name string, err error) error {
	if err == nil {
		return nil
	}
	return input.Errorf("%s is damaged: %w", name, err)
}
