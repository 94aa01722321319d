package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// WidestGap is the most that solvercore may be asked for.
const WidestGap = 0.99

// endAt cuts a solve back to the first point of its stored curve that is within a wider gap, if there is one.
// The time that the process spent outside the search still counts.
func (s *Solve) endAt(gap float64, results string) error {
	files, err := filepath.Glob(filepath.Join(results, "solvejob", "*", "*", "*", "result.json"))
	if err != nil || len(files) != 1 {
		return cmp.Or(err, fmt.Errorf("%s holds %d results", results, len(files)))
	}
	data, err := os.ReadFile(files[0])
	if err != nil {
		return err
	}
	var stored struct {
		Report  struct{ Seconds float64 }
		Details struct {
			Curve []struct {
				Seconds          float64
				Objective, Bound *float64
			}
		}
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	for _, point := range stored.Details.Curve {
		if point.Objective == nil || point.Bound == nil || (milp.Progress{Objective: *point.Objective, Bound: *point.Bound}).Gap() > gap {
			continue
		}
		spared := time.Duration((stored.Report.Seconds - point.Seconds) * float64(time.Second))
		s.Wall -= spared
		s.CPU = min(s.CPU, s.Wall)
		s.Finished = true
		break
	}
	return nil
}
