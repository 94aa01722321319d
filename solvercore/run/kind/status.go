package kind

import (
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/internal/redact"
)

// Status guards a resource's report and notes while its job runs.
type Status struct {
	resource v1alpha1.Resource
	mutex    sync.Mutex
	notes    []string
	// policyMissing is set while the job loads.
	policyMissing bool
}

// NewStatus returns the guard of a resource's report.
func NewStatus(resource v1alpha1.Resource) *Status { return &Status{resource: resource} }

// Update changes the report. It is cheap: progress is sent on a timer.
func (s *Status) Update(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
}

// Note tells the user something that the figures do not.
func (s *Status) Note(format string, args ...any) {
	s.Update(func() { s.notes = append(s.notes, redact.Addresses(fmt.Sprintf(format, args...))) })
}

// Notes returns the notes so far.
func (s *Status) Notes() (notes []string) {
	s.Update(func() { notes = slices.Clone(s.notes) })
	return notes
}

// Report encodes the report so far.
func (s *Status) Report() json.RawMessage {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	report, err := json.Marshal(s.resource.Report())
	if err != nil {
		panic(fmt.Sprintf("a report holds only finite numbers: %v", err))
	}
	return report
}

// Summary words a verdict with the report and the notes so far.
func (s *Status) Summary(verdict Verdict, inputDigest string) wire.Summary {
	return wire.Summary{
		ExitCode:      verdict.ExitCode,
		Reason:        verdict.Reason,
		Message:       redact.Addresses(verdict.Message),
		InputDigest:   inputDigest,
		Notes:         s.Notes(),
		Report:        s.Report(),
		PolicyMissing: s.policyMissing,
	}
}

// Threads gives the cores available, which in a pod follow its CPU limit, when the spec names no count.
func Threads(wanted int32) int {
	if wanted > 0 {
		return int(wanted)
	}
	return runtime.GOMAXPROCS(0)
}

// Finite returns nil for a value that does not exist, so that a status leaves it out.
func Finite(value float64) *float64 {
	if math.IsInf(value, 0) || math.IsNaN(value) {
		return nil
	}
	value += 0 // turns -0 into 0
	return &value
}

// Rounded is [Finite] with a number of decimals, for figures whose further digits are noise.
func Rounded(value float64, decimals int) *float64 {
	scale := math.Pow10(decimals)
	return Finite(math.Round(value*scale) / scale)
}

// Significant is [Finite] with four significant digits, for a ratio that may be very small.
func Significant(value float64) *float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 4, 64), 64)
	return Finite(short)
}
