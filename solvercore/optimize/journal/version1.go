package journal

import (
	"encoding/json"
	"regexp"
	"strconv"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// oldPlan is a plan of version 1: one batch with consecutive IDs, whose rows are numbers in the product of the tables.
type oldPlan struct {
	First     int             `json:"first"`
	Designs   json.RawMessage `json:"designs"`
	Setting   string          `json:"setting"`
	BatchSize int             `json:"batchSize"`
	State     json.RawMessage `json:"state"`
}

var numberedRow = regexp.MustCompile(`"row":\d+`)

// upgraded returns nil for a damaged plan.
func (p *oldPlan) upgraded(catalog space.Catalog, seed int64) *Plan {
	withParts := func(text []byte) []byte {
		return numberedRow.ReplaceAllFunc(text, func(match []byte) []byte {
			number, _ := strconv.Atoi(string(match[len(`"row":`):]))
			return []byte(`"row":"` + catalog.RowAt(number).String() + `"`)
		})
	}
	var designs []space.Design
	if json.Unmarshal(withParts(p.Designs), &designs) != nil {
		return nil
	}
	plan := &Plan{Next: p.First + len(designs), Setting: p.Setting, BatchSize: p.BatchSize, State: withParts(p.State)}
	for i, design := range designs {
		plan.Awaited = append(plan.Awaited, Task{ID: p.First + i, Seed: evaluate.Seed(seed, p.First+i), Design: design})
	}
	return plan
}

// splitOutages takes version 1's records, in order. That version stored the failures of an outage as the designs' own,
// so those of a streak that would now be checked are in doubt.
func splitOutages(records []Record) (sound, doubtful []Record) {
	for start := 0; start < len(records); {
		end := start
		for end < len(records) && records[end].Response.Failed() {
			end++
		}
		if evaluate.CouldBeOutage(end-start, end == len(records)) {
			doubtful = append(doubtful, records[start:end]...)
		} else {
			end = min(end+1, len(records))
			sound = append(sound, records[start:end]...)
		}
		start = end
	}
	return sound, doubtful
}
