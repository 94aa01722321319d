// Command pods measures what a folder of models costs beside its solves, and how work spreads over pods.
// The store is a stand-in for S3 that takes 20 ms for each request. It needs two idle cores.
package main

import (
	"context"
	"flag"
	"log"
	"regexp"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
)

var (
	program = flag.String("solvercore", "bin/solvercore", "the program to time")
	only    = flag.String("only", "", "run the parts whose names match this pattern: small, simulated, two")
	models  = flag.Int("models", 1000, "the number of small models")
)

func main() {
	flag.Parse()
	bench.Header("Measure", "Figure", "Target", "", "Details")
	for _, part := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"small", smallModels},
		{"simulated-folder", simulatedFolder},
		{"simulated-training", simulatedTraining},
		{"two-folder", atEachSize(twoPodsOnAFolder)},
		{"two-training", atEachSize(twoPodsOnTasks)},
	} {
		if !regexp.MustCompile(*only).MatchString(part.name) {
			continue
		}
		if err := part.run(context.Background()); err != nil {
			log.Fatalf("%s: %v", part.name, err)
		}
	}
}
