package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
)

func measureCosts(ctx context.Context) error {
	if data := os.Getenv(fixture.DataEnv); data == "" {
		log.Printf("%s is not set, so the public models are left out", fixture.DataEnv)
	} else {
		screenPublicModels(data)
	}
	return compareLotSizing(ctx)
}

// screenPublicModels times the test for hazards. A model that passes it is searched exactly as it would be with no test.
func screenPublicModels(data string) {
	bench.Header("Folder", "Models", "With a hazard", "Longest test, ms")
	folders, _ := filepath.Glob(filepath.Join(data, "milp", "*")) // the patterns are valid
	families, _ := filepath.Glob(filepath.Join(data, "families", "*"))
	for _, folder := range append(folders, families...) {
		paths, _ := filepath.Glob(filepath.Join(folder, "*.*"))
		var (
			models, hazards int
			longest         time.Duration
		)
		for _, path := range paths {
			model, err := milp.ReadFile(path)
			if err != nil {
				continue // not a model, or one that is refused as ambiguous
			}
			began := time.Now()
			hazard := reformulate.Hazard(model)
			longest = max(longest, time.Since(began))
			models++
			if hazard != nil {
				hazards++
				log.Printf("%s: %v", filepath.Base(path), hazard)
			}
		}
		if models > 0 {
			bench.Row(filepath.Base(folder), models, hazards, 1000*longest.Seconds())
		}
	}
}

// compareLotSizing solves the same instances with M = 1e9 and with the M that an expert would write.
func compareLotSizing(ctx context.Context) error {
	bench.Header("Lot sizing", "Tight M, CPU s", "M = 1e9, CPU s", "Ratio", "Exact", "Same optimum")
	for seed := range uint64(3) {
		for _, capacitated := range []bool{true, false} {
			options := driver.Options{Limits: milp.Limits{Time: 5 * time.Minute}}
			tight, err := engines.Auto.Solve(ctx, lotSizing(seed, capacitated, 0), options)
			if err != nil {
				return err
			}
			loose, err := engines.Auto.Solve(ctx, lotSizing(seed, capacitated, 1e9), options)
			if err != nil {
				return err
			}
			same := tight.Status == milp.Optimal && loose.Status == milp.Optimal && max(tight.Objective-loose.Objective, loose.Objective-tight.Objective) < 1e-3
			name := fmt.Sprintf("seed %d, capacity %v", seed, capacitated)
			bench.Row(name, tight.CPU.Seconds(), loose.CPU.Seconds(), loose.CPU.Seconds()/tight.CPU.Seconds(), loose.Exact, same)
		}
	}
	return nil
}

// lotSizing has 6 items and 15 periods. A bigM of 0 stands for each item's remaining demand.
func lotSizing(seed uint64, capacitated bool, bigM float64) *milp.Model {
	const items, periods, capacity = 6, 15, 900
	random := rand.New(rand.NewPCG(seed, 3))
	m := &milp.Model{}
	load := make([][]milp.Term, periods)
	for range items {
		demands, remaining := make([]float64, periods), 0.0
		for t := range demands {
			demands[t] = float64(20 + random.IntN(120))
			remaining += demands[t]
		}
		setupCost, holdingCost := float64(200+random.IntN(800)), float64(1+random.IntN(4))
		var carried []milp.Term
		for t, demand := range demands {
			made, stock, setup := m.AddContinuous("", 0, milp.Inf, 0), m.AddContinuous("", 0, milp.Inf, holdingCost), m.AddBinary("", setupCost)
			m.AddRow("", demand, demand, append(carried, milp.Term{Column: made, Value: 1}, milp.Term{Column: stock, Value: -1})...)
			m.AddRow("", -milp.Inf, 0, milp.Term{Column: made, Value: 1}, milp.Term{Column: setup, Value: -max(bigM, remaining)})
			load[t] = append(load[t], milp.Term{Column: made, Value: 1})
			carried, remaining = []milp.Term{{Column: stock, Value: 1}}, remaining-demand
		}
	}
	if capacitated {
		for _, terms := range load {
			m.AddRow("", -milp.Inf, capacity, terms...)
		}
	}
	return m
}
