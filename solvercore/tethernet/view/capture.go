// Package view plays a tether-net's trajectory in a report.
package view

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"math"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/tethernet"
)

var (
	//go:embed capture.js
	captureScript string
	//go:embed capture.html
	captureSource string
)

// capture is a trajectory as the page's script takes it. Lengths are whole centimetres, which keeps the page small.
type capture struct {
	Knots        int            `json:"knots"`
	Threads      [][2]int       `json:"threads"`
	ClosingLines [][2]int       `json:"closingLines"`
	Radius       float64        `json:"radius"`
	Length       float64        `json:"length"`
	Frames       []captureFrame `json:"frames"`
}

type captureFrame struct {
	Time     float32    `json:"time"`
	Bodies   [][3]int   `json:"bodies"`
	Target   [3]int     `json:"target"`
	Attitude [4]float32 `json:"attitude"`
	Locked   int        `json:"locked"`
}

// Script draws the capture.
func (*capture) Script() template.JS { return template.JS(captureScript) }

func centimetres(metres [3]float32) (point [3]int) {
	for i, value := range metres {
		point[i] = int(math.Round(100 * float64(value)))
	}
	return point
}

// Capture shows the capture of a result's best design.
func Capture() report.View { return report.View{File: report.TrajectoryFile, Show: show} }

func show(data []byte) (report.Shown, error) {
	var t tethernet.Trajectory
	if err := json.Unmarshal(data, &t); err != nil {
		return report.Shown{}, input.Errorf("%s is damaged: %w", report.TrajectoryFile, err)
	}
	if err := input.CheckVersion(report.TrajectoryFile, t.Version, tethernet.TrajectoryVersion); err != nil {
		return report.Shown{}, err
	}
	c := &capture{
		Knots: t.Design.Knots * t.Design.Knots, Threads: t.Threads, ClosingLines: t.ClosingLines,
		Radius: 100 * tethernet.TargetRadius, Length: 100 * tethernet.TargetLength,
	}
	for _, f := range t.Frames {
		frame := captureFrame{Time: float32(f.Time), Target: centimetres(f.Target), Attitude: f.Attitude, Locked: f.LockedPairs}
		for _, body := range f.Bodies {
			frame.Bodies = append(frame.Bodies, centimetres(body))
		}
		c.Frames = append(c.Frames, frame)
	}
	outcome := map[bool]string{true: "captures", false: "fails to capture"}[t.Capture.Succeeded()]
	text := fmt.Sprintf("The best design %s the target, on %.4g kg of fuel. Drag to turn the view.", outcome, t.Capture.Fuel)
	var html strings.Builder
	err := template.Must(template.New("capture").Parse(captureSource)).Execute(&html, c)
	return report.Shown{Title: "The capture", Text: text, HTML: template.HTML(html.String())}, err
}
