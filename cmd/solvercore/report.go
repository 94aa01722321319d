package main

import (
	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run"
)

func newReport() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "report RESULT --out FILE.html",
		Short: "Make the HTML page of a result, or an index of many",
		Long: `Rebuild a result's HTML page, which every run also saves as report.html.

RESULT is a folder, here or in a store. If it holds several runs of one job, the page is the latest one's and ends with their trend.
If it holds several jobs, the page is an index: each job's time, gap and objective by date, with changes of policy marked.`,
		Example: `  solvercore report results/solvejob/week-37 --out week-37.html
  solvercore report results --out index.html
  solvercore report s3://plans/solved/planning/trainjob/deliveries --out training.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if run.IsResultFile(out) {
				return input.Errorf("%s is one of a result's own files, and would be overwritten; name another file", out)
			}
			file, err := cli.OpenDestination(out)
			if err != nil {
				return err
			}
			page, found, err := run.Overview(cmd.Context(), args[0], out, builtins().Views)
			if err != nil {
				return err
			}
			cmd.PrintErrln("from", found)
			file.Write(page)
			return file.Close()
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the page to this `FILE`")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}
