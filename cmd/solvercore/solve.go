package main

import (
	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/solvercore/run"
)

type solveFlags struct {
	single
	cli.SolveFlags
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
			if err := f.Complete(args[0]); err != nil {
				return err
			}
			return f.run(cmd, &f.Job, run.Options{}, cli.AnswerFiles(f.copyTo)...)
		},
	}
	flags := cmd.Flags()
	f.Add(flags)
	flags.StringVar(&f.copyTo, "solution", "", "write the solution to this `FILE`; its ending chooses .csv or .json")
	f.addFlags(cmd)
	return cmd
}
