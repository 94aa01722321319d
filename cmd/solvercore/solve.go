package main

import (
	"encoding/json"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run"
)

type solveFlags struct {
	single
	job                            v1alpha1.SolveJob
	policy, warmStart, memoryLimit string
}

func newSolve() *cobra.Command {
	var f solveFlags
	cmd := &cobra.Command{
		Use:   "solve MODEL",
		Short: "Solve a MILP or a job shop exactly",
		Long:  "Solve a MILP or a job shop exactly. MODEL is an MPS, LP or .nl file or a job shop: a path, or an https, s3, gs or azblob address.",
		Example: `  solvercore solve week-37.mps.gz --policy deliveries.safetensors --gap 0.008 --solution week-37.sol
  solvercore solve operations.csv --time-limit 60s --solution schedule.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.complete(args[0]); err != nil {
				return err
			}
			return f.run(cmd, &f.job, run.Options{}, answerFiles(f.copyTo)...)
		},
	}
	spec, flags := &f.job.Spec, cmd.Flags()
	flags.StringVar(&f.policy, "policy", "", "a policy `FILE` from solvercore train")
	flags.StringVar((*string)(&spec.Engine), "engine", "auto", "auto, scip, highs or jobshop")
	flags.Var((*durationFlag)(&spec.TimeLimit), "time-limit", "stop after this wall-clock time, such as 60s or 2h; a bare number is seconds")
	flags.Var((*gapFlag)(&spec.GapLimit), "gap", "stop at this relative gap, such as 0.008 or 0.8%")
	flags.Int64Var(&spec.NodeLimit, "node-limit", 0, "stop after this many nodes")
	flags.StringVar(&f.memoryLimit, "memory-limit", "", "stop at this much memory, such as 4Gi")
	flags.Int32Var(&spec.Threads, "threads", 0, "threads to use (default: all cores); with 1, a solve is repeatable")
	flags.Int64Var(&spec.Seed, "seed", 0, "random seed")
	flags.StringVar(&f.warmStart, "warm-start", "", "start from the solution or schedule in this `FILE`")
	flags.StringVar(&f.copyTo, "solution", "", "write the solution to this `FILE`; its ending chooses .csv or .json")
	f.addFlags(cmd)
	return cmd
}

// complete puts the flags that need converting into the job.
func (f *solveFlags) complete(model string) error {
	spec := &f.job.Spec
	f.job.Name, spec.Model.URI = resourceName(model), model
	if f.policy != "" {
		spec.Policy = &v1alpha1.Source{URI: f.policy}
	}
	if f.warmStart != "" {
		spec.WarmStart = &v1alpha1.Source{URI: f.warmStart}
	}
	if f.memoryLimit != "" {
		if err := json.Unmarshal([]byte(strconv.Quote(f.memoryLimit)), &spec.MemoryLimit); err != nil {
			return input.Errorf("--memory-limit: %q is not a size such as 500Mi or 4Gi", f.memoryLimit)
		}
	}
	return nil
}
