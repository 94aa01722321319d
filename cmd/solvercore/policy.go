package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/train"
)

func newPolicy() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Show what a policy holds, or time it on your models",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newPolicyShow(), newPolicyCompare())
	return cmd
}

// withPolicy opens a policy. What is fetched through the inputs lasts until use returns.
func withPolicy(cmd *cobra.Command, uri string, use func(*policy.Policy, *inputs.Inputs) error) error {
	scratch, err := os.MkdirTemp("", "espalier-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	in := &inputs.Inputs{Scratch: scratch}
	p, err := train.OpenPolicy(cmd.Context(), in, uri)
	if err != nil {
		return err
	}
	return use(p, in)
}

func newPolicyShow() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "show FILE",
		Short:   "Print what a policy holds, and what it was trained on",
		Example: "  solvercore policy show weekly.safetensors",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withPolicy(cmd, args[0], func(p *policy.Policy, _ *inputs.Inputs) error {
				if asJSON {
					return printJSON(cmd.OutOrStdout(), policyDocument(p))
				}
				return printPolicy(cmd.OutOrStdout(), p)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON document")
	return cmd
}

func policyDocument(p *policy.Policy) any {
	type part struct {
		Kind     string `json:"kind"`
		Contents string `json:"contents"`
	}
	parts := []part{}
	for _, held := range p.Parts {
		parts = append(parts, part{held.Kind(), held.String()})
	}
	return struct {
		*policy.Policy
		SHA256 string `json:"sha256"`
		Parts  []part `json:"parts"`
	}{p, p.SHA256, parts}
}

func printPolicy(out io.Writer, p *policy.Policy) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(label, format string, args ...any) {
		fmt.Fprintf(table, "%s\t%s\n", label, fmt.Sprintf(format, args...))
	}
	row("policy", "%s (%.12s)", p.Name, p.SHA256)
	if p.Untrained() {
		row("holds", "nothing, as its training found nothing faster")
	} else {
		row("engine", "%s", strings.TrimSpace(p.Engine+" "+p.EngineVersion))
	}
	for _, part := range p.Parts {
		row(part.Kind(), "%v", part)
	}
	from := p.TrainedOn
	row("trained on", "%d models from %q", from.Instances, from.Source)
	if columns, known := from.Profile["columns"]; known {
		row("their columns", "%.0f to %.0f", columns[0], columns[1])
	}
	row("training", "method %q, %.0f s, to a gap of %.3g%%", from.Method, from.Seconds, 100*from.GapLimit)
	if !p.Untrained() {
		row("speed-up", "%v", p.SpeedUp)
	}
	if seconds, known := p.Promise(); known {
		row("typical solve", "%.3g s of processor time", seconds)
	}
	return table.Flush()
}

func newPolicyCompare() *cobra.Command {
	var (
		asJSON   bool
		comparer train.Comparer
		limit    = v1alpha1.Duration("60s")
	)
	cmd := &cobra.Command{
		Use:     "compare FILE MODEL|FOLDER...",
		Short:   "Time a policy beside none, on your models",
		Long:    "Solve each model with and without a policy, on one thread each, and give the speed-up in processor time with its interval.",
		Example: "  solvercore policy compare weekly.safetensors week-3[5-9].mps",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			comparer.Limit = limit.Or(time.Minute)
			if comparer.Limit <= 0 || comparer.Threads < 0 || comparer.Gap < 0 || comparer.Gap >= 1 {
				return input.Errorf("--time-limit must be positive, --threads not negative, and --gap a fraction under 1, such as 0.05 or 5%%")
			}
			return withPolicy(cmd, args[0], func(p *policy.Policy, in *inputs.Inputs) error {
				comparer.Policy = p
				if !cmd.Flags().Changed("gap") {
					comparer.Gap = p.TrainedOn.GapLimit
				}
				return comparePolicy(cmd, comparer, in, args[1:], asJSON)
			})
		},
	}
	flags := cmd.Flags()
	flags.Var((*cli.Gap)(&comparer.Gap), "gap", "the gap at which solves stop, such as 0.008 or 0.8% (default: the training's)")
	flags.Var((*cli.Duration)(&limit), "time-limit", "processor time for each solve")
	flags.Int32Var(&comparer.Threads, "threads", 0, "models to time at once (default: one on each core)")
	flags.BoolVar(&asJSON, "json", false, "print one JSON document")
	return cmd
}

func comparePolicy(cmd *cobra.Command, comparer train.Comparer, in *inputs.Inputs, models []string, asJSON bool) error {
	out := cmd.OutOrStdout()
	if asJSON {
		out = cmd.ErrOrStderr()
	}
	comparer.Note = func(format string, args ...any) { cmd.PrintErrln("note:", fmt.Sprintf(format, args...)) }
	comparer.Timed = func(pair trial.Pair) {
		fmt.Fprintf(out, "%s: %s with no policy, %s with %s: %.2fx\n",
			pair.Name, describeRun(pair.Without), describeRun(pair.With), cmp.Or(strings.Join(pair.Parts, ", "), "none of its parts"), pair.SpeedUp())
		for _, note := range pair.Notes {
			fmt.Fprintln(out, "  note:", note)
		}
	}
	comparison, err := comparer.Compare(cmd.Context(), in, models)
	switch {
	case cmd.Context().Err() != nil:
		return cli.Exit(wire.ExitInterrupted)
	case err != nil:
		return err
	case asJSON:
		return printJSON(cmd.OutOrStdout(), comparison)
	}
	_, err = fmt.Fprintln(out, comparison.Summary)
	return err
}

func describeRun(run trial.Run) string {
	switch {
	case run.Finished():
		return fmt.Sprintf("%.2f s", run.Seconds)
	case run.Gap.IsZero():
		return fmt.Sprintf("%.2f s (%s, no gap yet)", run.Seconds, run.Result)
	}
	return fmt.Sprintf("%.2f s (%s, gap %.3g%%)", run.Seconds, run.Result, 100*run.Gap)
}
