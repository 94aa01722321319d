package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// RecordVersion is the newest format of [RecordFile].
const RecordVersion = 1

// record is the part of [RecordFile] that pages show.
type record struct {
	FormatVersion         int
	Kind, Namespace, Name string
	Reason, Message       string
	RunHash, InputDigest  string
	Finished              time.Time // the first release stored none
	ExitCode              int
	Notes                 []string
	Report                status
	Details               json.RawMessage
}

// status has the figures of every kind's status, under the same names. Those of other kinds stay unset.
type status struct {
	Seconds *float64
	solveStatus
	trainingStatus
	studyStatus
}

func (r *record) decode(content io.Reader) error {
	err := decodeJSON(RecordFile, content, r)
	if err := cmp.Or(input.CheckVersion(RecordFile, r.FormatVersion, RecordVersion), err); err != nil {
		return err
	}
	if _, known := kinds[r.Kind]; !known {
		return input.Errorf("%s is not the record of a run", RecordFile)
	}
	return nil
}

func (r *record) fullName() string { return path.Join(r.Namespace, r.Name) }

// An ending is a record's reason in plain words.
type ending struct {
	tone  tone
	words string
}

var endings = map[string]ending{
	"Optimal":               {good, "Proved optimal"},
	"GapLimit":              {fair, "Proved within the gap that was asked for"},
	"TimeLimit":             {doubtful, "Stopped at the time limit"},
	"NodeLimit":             {doubtful, "Stopped at the node limit"},
	"MemoryLimit":           {doubtful, "Stopped at the memory limit"},
	"Interrupted":           {doubtful, "Interrupted"},
	"Infeasible":            {bad, "Infeasible"},
	"Unbounded":             {bad, "Unbounded"},
	"InfeasibleOrUnbounded": {bad, "Infeasible or unbounded"},
	"NumericalFailure":      {bad, "Stopped by numerical trouble"},

	"Trained":       {good, "Trained"},
	"KeptPolicy":    {fair, "The policy in service stays"},
	"JobShop":       {fair, "No policy is needed"},
	"NoGain":        {fair, "No gain was found"},
	"NeverBranches": {fair, "No gain was found"},

	"BudgetSpent":          {fair, "Used all its evaluations"},
	"TargetReached":        {good, "Reached the target"},
	"Stalled":              {fair, "Stopped when it no longer improved"},
	"SpaceExhausted":       {good, "Tried every design"},
	"Completed":            {good, "Completed"},
	"NoFeasibleDesign":     {bad, "Found no feasible design"},
	"EvaluatorFailing":     {bad, "Stopped because the evaluator kept failing"},
	"EvaluatorUnavailable": {bad, "Stopped because the evaluator was unavailable"},
	"TooManyFailures":      {bad, "Stopped because too many evaluations failed"},
}

func (r *record) ending() ending {
	e, known := endings[r.Reason]
	switch models := r.Report.Models; {
	case models != nil && models.Failed > 0:
		return ending{bad, fmt.Sprintf("%s of %s failed", count(models.Failed), counted(models.Total, "model"))}
	case models != nil && r.ExitCode == 0:
		return ending{fair, "Every model has an answer"}
	case !known && r.ExitCode == 0:
		return ending{fair, "Finished"}
	case !known:
		return ending{bad, "Failed"}
	case e.tone == doubtful && r.Kind == "SolveJob" && r.Report.Objective == nil && r.Report.Models == nil:
		return ending{bad, e.words + ", with no solution"}
	}
	return e
}
