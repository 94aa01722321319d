package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/solvercore/run"
)

type solveFlags struct {
	single
	cli.SolveFlags
	options run.Options
	log     string
}

func newSolve() *cobra.Command {
	var f solveFlags
	cmd := &cobra.Command{
		Use:   "solve MODEL|FOLDER...",
		Short: "Solve a MILP or a job shop exactly",
		Long: `Solve a MILP or a job shop exactly.
MODEL is an MPS, LP or .nl file or a job shop: a path, or an https, s3, gs or azblob address.

Of several models, or a folder, those that are new or changed are solved, and each has a result of its own.`,
		Example: `  solvercore solve week-37.mps.gz --policy deliveries.safetensors --gap 0.008 --solution week-37.sol
  solvercore solve operations.csv --time-limit 60s --solution schedule.csv
  solvercore solve incoming/ --solution solved/ --history history/`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.Complete(args[0]); err != nil {
				return err
			}
			if len(args) > 1 {
				f.options.MoreInstances = args[1:]
			}
			return f.solve(cmd)
		},
	}
	flags := cmd.Flags()
	f.Add(flags)
	flags.StringVar(&f.log, "log", "", "write the MILP engines' own logs to this `FILE`, or with - to standard error")
	flags.StringVar(&f.copyTo, "solution", "", "write the solution to this `FILE`; its ending chooses .csv, .json or, for a schedule, .xlsx. Several models take a folder")
	flags.BoolVar(&f.options.Afresh, "fresh", false, "do not use the stored work of an earlier solve")
	f.addFlags(cmd)
	return cmd
}

func (f *solveFlags) solve(cmd *cobra.Command) (err error) {
	if err := f.complete(cmd, &f.Job); err != nil {
		return err
	}
	if f.log != "" {
		log, closeLog, err := cli.OpenLog(f.log, cmd.ErrOrStderr(), &f.Job, f.copyTo, f.options.MoreInstances...)
		if err != nil {
			return err
		}
		defer closeLog() //nolint:errcheck // the answer does not depend on it
		f.options.EngineLog = log
	}
	var solution *cli.SolutionFile
	var folder *solutionFolder
	if f.wantsSolutionFolder() {
		if folder, err = openSolutionFolder(f.copyTo, &f.Job, f.options.MoreInstances); err != nil {
			return err
		}
		f.options.Expect = folder.expect
	} else if f.copyTo != "" {
		if solution, err = cli.OpenSolutionFile(f.copyTo, &f.Job, f.options.MoreInstances...); err != nil {
			return err
		}
		f.options.Deliver = solution.Deliver
	}
	summary := f.execute(cmd, &f.Job, f.options)
	if solution != nil {
		err = solution.Close(cmd.ErrOrStderr(), f.Job.Status.SolveReport)
	}
	if err == nil && f.Job.Status.Models != nil && summary.Artifacts != nil {
		return f.finishModels(cmd, summary, folder)
	}
	if err := errors.Join(f.print(cmd, summary), err); err != nil {
		return err
	}
	return cli.Exit(summary.ExitCode)
}
