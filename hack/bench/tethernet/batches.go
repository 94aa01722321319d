package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
)

func sampleOf(builtin string, count int) *v1alpha1.SimulationBatch {
	return &v1alpha1.SimulationBatch{Spec: v1alpha1.SimulationBatchSpec{
		Evaluator: v1alpha1.Evaluator{Builtin: builtin}, Sample: &v1alpha1.Sample{Count: int32(count)}, Seed: sampleSeed,
	}}
}

func compareWorkers(ctx context.Context, s *settings) error {
	const captures = 80
	var seconds [2]float64
	var digests [2]string
	for i := range seconds {
		sweep := sampleOf("tether-net", captures)
		sweep.Spec.Workers = int32(i + 1)
		used, err := s.runAfresh(ctx, sweep)
		if err != nil {
			return err
		}
		seconds[i], digests[i] = used.wall.Seconds(), sweep.Status.Artifacts.Files[0].SHA256
	}
	if digests[0] != digests[1] {
		return fmt.Errorf("one worker's table has digest %s, and two workers' has %s", digests[0], digests[1])
	}
	bench.Header("Captures", "One worker, s", "Two workers, s", "Ratio", "Target", "")
	bench.Row(captures, seconds[0], seconds[1], seconds[0]/seconds[1], 1.8, bench.Verdict(seconds[0] >= 1.8*seconds[1]))
	return nil
}

func measureLargeBatches(ctx context.Context, s *settings) error {
	const statusLimit, growthLimit = 16 << 10, 1.25
	failing := sampleOf("", 100_000)
	failing.Spec.MaxFailures = &failing.Spec.Sample.Count
	failing.Spec.Variables = []v1alpha1.Variable{{Name: "x", Min: new(0.0), Max: new(1.0)}}
	failing.Spec.Evaluator.Command = []string{"sed", "-u", `s/^{"id":\([0-9]*\).*/{"id":\1,"error":"` + fmt.Sprintf("%01000d", 0) + `"}/`}

	bench.Header("Batch", "Seconds", "Core-seconds", "Peak memory, MiB", "Status, bytes", "Target", "")
	var smallest float64
	for i, large := range []*v1alpha1.SimulationBatch{sampleOf("psig20", 10_000), sampleOf("psig20", 100_000), sampleOf("psig20", 400_000), failing} {
		name := fmt.Sprintf("%d of psig20", large.Spec.Sample.Count)
		used, err := s.runAfresh(ctx, large)
		if err != nil {
			return err
		}
		status, err := json.Marshal(large.Status)
		if err != nil {
			return err
		}
		if i == 0 {
			smallest = used.peakMiB
		} else if large == failing {
			name = fmt.Sprintf("%d failures of 1,000 bytes, from a program", *large.Status.Failed)
		}
		bench.Row(name, used.wall.Seconds(), used.processor.Seconds(), used.peakMiB, len(status),
			"status under 16 KiB, memory within 25% of the first", bench.Verdict(len(status) < statusLimit && used.peakMiB < growthLimit*smallest))
	}
	return nil
}
