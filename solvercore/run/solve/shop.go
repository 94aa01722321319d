package solve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine"
	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
)

// The files that hold a schedule.
const (
	ScheduleFile     = "schedule.csv"
	ScheduleJSONFile = report.ScheduleFile
	WorkbookFile     = "schedule.xlsx"
)

// loadShopOptions fetches the tables that the spec gives beside the operations.
func loadShopOptions(ctx context.Context, env kind.Env, spec *v1alpha1.ShopSpec) (plan.Options, error) {
	options := plan.Options{Objective: spec.Objective, Columns: spec.Columns, TimeZone: spec.TimeZone, DateOrder: spec.DateOrder, SameStep: spec.SameStep}
	if spec.Now != nil {
		options.Now = spec.Now.String()
	}
	for _, table := range []struct {
		field  string
		source *v1alpha1.Source
		into   **plan.File
	}{
		{"spec.setups", spec.Setups, &options.Setups},
		{"spec.calendar", spec.Calendar, &options.Calendar},
		{"spec.resources", spec.Resources, &options.Resources},
	} {
		if table.source == nil {
			continue
		}
		file, err := env.Inputs.File(ctx, table.field, table.source)
		if err != nil {
			return options, err
		}
		*table.into = new(problem.PlanFile(file))
	}
	return options, nil
}

// solveShop hands a shop to the engine that the spec names. The engines count in ticks, and the answer in the plan's units.
func solveShop(ctx context.Context, r request, p *plan.Plan) (answer, error) {
	var start jobshop.Schedule
	var startNotes []string
	if r.warmStart != nil {
		var err error
		if start, startNotes, err = p.ReadStart(context.WithoutCancel(ctx), problem.PlanFile(*r.warmStart)); err != nil {
			return answer{}, err
		}
	}
	for _, note := range slices.Concat(p.Notes, startNotes) {
		r.note("%s", note)
	}
	inTicks := r
	inTicks.observe = func(now milp.Progress) { r.observe(inUnitsOf(p, now)) }
	inTicks.incumbent = func(objective float64, encode encoder) { r.incumbent(p.Value(objective), encode) }
	inTicks.limits = func() milp.Limits {
		limits := r.limits()
		limits.AbsoluteGap /= p.Value(1)
		return limits
	}
	run := solveNatively
	if engines.Auto.Engine(string(r.spec.Engine)) != nil {
		run = solveManne
	}
	outcome, schedule, err := run(ctx, inTicks, p, start)
	outcome.Progress = inUnitsOf(p, outcome.Progress)
	if err != nil || schedule == nil {
		return answer{Outcome: outcome}, err
	}
	files, err := scheduleEncoder(p, schedule)()
	return answer{Outcome: outcome, files: files}, err
}

func inUnitsOf(p *plan.Plan, progress milp.Progress) milp.Progress {
	progress.Objective, progress.Bound = p.Value(progress.Objective), p.Value(progress.Bound)
	return progress
}

func solveNatively(ctx context.Context, r request, p *plan.Plan, start jobshop.Schedule) (milp.Outcome, jobshop.Schedule, error) {
	r.update(func(figures *v1alpha1.SolveReport) { figures.Engine = v1alpha1.EngineJobShop })
	if r.policy != nil {
		r.note("the policy went unused, as the job-shop engine needs none; engine scip would use it")
	}
	result, err := engine.Solve(ctx, p.Shop, engine.Options{
		Limits: r.limits(), Threads: kind.Threads(r.spec.Threads), Seed: r.spec.Seed, Start: start, Progress: r.observe,
		Offers: decodeOffers(ctx, r.offers, func(text []byte) (jobshop.Schedule, error) { return decodeSchedule(p, text) }),
		Incumbent: func(schedule jobshop.Schedule, now milp.Progress) {
			r.incumbent(now.Objective, scheduleEncoder(p, schedule))
		},
	})
	if err != nil {
		return milp.Outcome{}, nil, err
	}
	if result.Conflict != nil {
		reportConflict(r, p, result.Conflict)
	}
	return result.Outcome, result.Schedule, nil
}

func reportConflict(r request, p *plan.Plan, conflict *engine.Conflict) {
	lines := p.DescribeConflict(conflict.Deadlines, conflict.Fixed)
	if len(lines) == 0 {
		r.note("the calendars leave too little open time for the work")
		return
	}
	listConflict(r, lines)
	r.note("no schedule meets all of: %s", strings.Join(lines, "; "))
	if !conflict.Smallest {
		r.note("the search for a smaller set that clashes was cut short")
	}
}

// solveManne takes the paper's route for a job shop: Manne's model on SCIP.
func solveManne(ctx context.Context, r request, p *plan.Plan, schedule jobshop.Schedule) (milp.Outcome, jobshop.Schedule, error) {
	manne, err := jobshop.NewManne(p.Shop)
	if err != nil {
		return milp.Outcome{}, nil, err
	}
	start, err := manne.Start(schedule)
	if err != nil {
		return milp.Outcome{}, nil, err
	}
	result, err := runMILP(ctx, r, manne.Model, start, manneExchange(r, p, manne))
	if err != nil || result.Values == nil {
		return result.Outcome, nil, err
	}
	schedule, makespan, err := manne.Schedule(result.Values)
	if err != nil {
		return milp.Outcome{}, nil, err
	}
	const roundOff = 1e-6
	if float64(makespan) > math.Round(result.Objective) {
		result.Status = milp.NumericalFailure
		result.Notes = append(result.Notes, "in whole numbers the schedule is longer than SCIP found it")
	}
	result.Objective, result.Bound = float64(makespan), math.Ceil(result.Bound-roundOff)
	if result.Status == milp.Optimal {
		result.Bound = result.Objective
	}
	return result.Outcome, schedule, nil
}

func manneExchange(r request, p *plan.Plan, manne *jobshop.Manne) exchange {
	return exchange{
		incumbent: func(values []float64) {
			if schedule, makespan, err := manne.Schedule(values); err == nil {
				r.incumbent(float64(makespan), scheduleEncoder(p, schedule))
			}
		},
		decode: func(text []byte) ([]float64, error) {
			schedule, err := decodeSchedule(p, text)
			if err != nil {
				return nil, err
			}
			return manne.Start(schedule)
		},
	}
}

func decodeSchedule(p *plan.Plan, text []byte) (jobshop.Schedule, error) {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
	schedule, _, err := p.ReadStart(context.Background(), plan.File{Name: ScheduleJSONFile, Open: open})
	return schedule, err
}

func scheduleEncoder(p *plan.Plan, schedule jobshop.Schedule) encoder {
	return func() ([]answerFile, error) {
		timetable, err := p.Timetable(schedule)
		if err != nil {
			return nil, err
		}
		var asJSON, asCSV bytes.Buffer
		err = errors.Join(json.NewEncoder(&asJSON).Encode(timetable), p.WriteCSV(&asCSV, timetable))
		return []answerFile{{ScheduleJSONFile, asJSON.Bytes()}, {ScheduleFile, asCSV.Bytes()}}, err
	}
}

// summariseSchedule reports the final schedule's figures, and adds its workbook. It goes by the answer's file, as that
// may have come from an earlier attempt or another pod.
func summariseSchedule(p *plan.Plan, found answer, update func(func(*v1alpha1.SolveReport))) (answer, error) {
	const maxWorkbookOperations = 20_000 // each 10,000 take about half a second, after the time limit
	small := p.Shop.OperationCount() <= maxWorkbookOperations
	if p.Shop.Plain() && (!small || !p.FromTable()) {
		update(func(figures *v1alpha1.SolveReport) { figures.Makespan, figures.Unit = &found.Objective, p.Unit() })
		return found, nil
	}
	timetable, err := plan.DecodeTimetable(found.files[0].name, found.files[0].data)
	if err != nil {
		return found, err
	}
	late := timetable.LateJobs()
	update(func(figures *v1alpha1.SolveReport) {
		figures.ShopReport = v1alpha1.ShopReport{Makespan: &timetable.Makespan, Unit: timetable.Unit, Moved: timetable.Moved}
		if timetable.HasDueDates() {
			figures.LateJobs = new(len(late))
		}
	})
	found.Notes = append(found.Notes, reasonNotes(late)...)
	if small {
		workbook, err := timetable.Workbook()
		found.extras = append(found.extras, answerFile{WorkbookFile, workbook})
		return found, err
	}
	return found, nil
}

// reasonNotes gives the first few reasons, as far as they are short enough for a terminal.
func reasonNotes(late []plan.JobEntry) (notes []string) {
	const maxReasons, maxBytes = 3, 1000
	for _, job := range late {
		if len(notes) == maxReasons || len(job.Reason) > maxBytes {
			return append(notes, ScheduleJSONFile+" and the workbook give the reason for each late job")
		}
		notes = append(notes, job.Reason)
	}
	return notes
}
