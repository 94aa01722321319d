package solve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
)

// The files that hold a schedule.
const (
	ScheduleFile     = "schedule.csv"
	ScheduleJSONFile = report.ScheduleFile
)

// shopReader loads what the spec gives beside a shop's own file, and returns the reader of that file.
func shopReader(context.Context, kind.Env, *v1alpha1.SolveJobSpec) (problem.ShopReader, error) {
	return jobshop.Read, nil
}

// solveShop hands a shop to the engine that the spec names.
func solveShop(ctx context.Context, r request, shop *jobshop.Shop) (answer, error) {
	var start jobshop.Schedule
	if r.warmStart != nil {
		var err error
		start, err = inputs.Read(*r.warmStart, func(text io.Reader) (jobshop.Schedule, error) { return shop.ReadSchedule(r.warmStart.Name, text) })
		if err != nil {
			return answer{}, err
		}
	}
	if engines.Auto.Engine(string(r.spec.Engine)) != nil {
		return solveManne(ctx, r, shop, start)
	}
	r.update(func(figures *v1alpha1.SolveReport) { figures.Engine = v1alpha1.EngineJobShop })
	if r.policy != nil {
		r.note("the policy went unused, as the job-shop engine needs none; engine scip would use it")
	}
	result, err := engine.Solve(ctx, shop, engine.Options{
		Limits: r.limits(), Threads: kind.Threads(r.spec.Threads), Seed: r.spec.Seed, Start: start, Progress: r.observe,
		Offers: decodeOffers(ctx, r.offers, func(text []byte) (jobshop.Schedule, error) { return decodeSchedule(shop, text) }),
		Incumbent: func(schedule jobshop.Schedule, now milp.Progress) {
			r.incumbent(now.Objective, scheduleEncoder(shop, schedule))
		},
	})
	if err != nil {
		return answer{}, err
	}
	return scheduleAnswer(result.Outcome, shop, result.Schedule)
}

// solveManne takes the paper's route for a job shop: Manne's model on SCIP.
func solveManne(ctx context.Context, r request, shop *jobshop.Shop, schedule jobshop.Schedule) (answer, error) {
	manne, err := jobshop.NewManne(shop)
	if err != nil {
		return answer{}, err
	}
	start, err := manne.Start(schedule)
	if err != nil {
		return answer{}, err
	}
	result, err := runMILP(ctx, r, manne.Model, start, manneExchange(r, shop, manne))
	if err != nil || result.Values == nil {
		return answer{Outcome: result.Outcome}, err
	}
	schedule, makespan, err := manne.Schedule(result.Values)
	if err != nil {
		return answer{}, err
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
	return scheduleAnswer(result.Outcome, shop, schedule)
}

func manneExchange(r request, shop *jobshop.Shop, manne *jobshop.Manne) exchange {
	return exchange{
		incumbent: func(values []float64) {
			if schedule, makespan, err := manne.Schedule(values); err == nil {
				r.incumbent(float64(makespan), scheduleEncoder(shop, schedule))
			}
		},
		decode: func(text []byte) ([]float64, error) {
			schedule, err := decodeSchedule(shop, text)
			if err != nil {
				return nil, err
			}
			return manne.Start(schedule)
		},
	}
}

func decodeSchedule(shop *jobshop.Shop, text []byte) (jobshop.Schedule, error) {
	return shop.ReadSchedule(ScheduleJSONFile, bytes.NewReader(text))
}

func scheduleEncoder(shop *jobshop.Shop, schedule jobshop.Schedule) encoder {
	return func() ([]answerFile, error) {
		encoded, err := scheduleAnswer(milp.Outcome{}, shop, schedule)
		return encoded.files, err
	}
}

func scheduleAnswer(outcome milp.Outcome, shop *jobshop.Shop, schedule jobshop.Schedule) (answer, error) {
	timetable, err := shop.Timetable(schedule)
	if err != nil {
		return answer{}, err
	}
	var asJSON, asCSV bytes.Buffer
	err = errors.Join(json.NewEncoder(&asJSON).Encode(timetable), timetable.WriteCSV(&asCSV))
	return answer{Outcome: outcome, files: []answerFile{{ScheduleJSONFile, asJSON.Bytes()}, {ScheduleFile, asCSV.Bytes()}}}, err
}

// maxScheduleBytes bounds the size of the files that hold a schedule.
func maxScheduleBytes(shop *jobshop.Shop) (size int64) {
	const perOperation, perNameByte = 150, 8 // both files, with JSON's escapes
	longestMachine := 0
	for _, machine := range shop.Machines {
		longestMachine = max(longestMachine, len(machine))
	}
	for _, job := range shop.Jobs {
		for _, operation := range job.Operations {
			size += perOperation + perNameByte*int64(len(job.Name)+len(operation.Name)+longestMachine)
		}
	}
	return size
}
