package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/run"
)

func newTrain() *cobra.Command {
	var (
		common    single
		branching v1alpha1.BranchingTraining
		job       = v1alpha1.TrainJob{Spec: v1alpha1.TrainJobSpec{Branching: &branching}}
	)
	spec := &job.Spec
	cmd := &cobra.Command{
		Use:   "train DIR|FILE... --out FILE",
		Short: "Learn a solving policy from past instances",
		Long:  "Learn a solving policy from past instances of one family. After a kill, the same command resumes.",
		Example: `  solvercore train history/ --out deliveries.safetensors --gap 0.008
  solvercore train s3://plans/history/ --out deliveries.safetensors --budget 1h`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Name, branching.Instances.URI = cli.ResourceName(common.copyTo), args[0]
			return common.run(cmd, &job, run.Options{MoreInstances: args[1:], Policy: policyAt(common.copyTo)}, v1alpha1.PolicyFile)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&common.copyTo, "out", "", "write the policy to this `FILE`, unless it holds a faster one")
	spec.Budget = v1alpha1.Duration(train.DefaultBudget.String())
	flags.Var((*cli.Duration)(&spec.Budget), "budget", "wall-clock time for the whole training")
	flags.Var((*cli.Gap)(&branching.GapLimit), "gap", "the gap at which your solves stop, such as 0.008 or 0.8%")
	flags.StringVar(&branching.Method, "method", "auto", "auto keeps only what proves faster; no-network is auto without the network; paper always keeps the published network")
	flags.StringVar(&branching.Engine, "engine", "", "the engine that your solves name: auto (the default), scip or highs")
	flags.Int32Var(&branching.NetworkLevels, "network-levels", 0, "let the network branch in only this many top levels of the tree (default: all)")
	flags.StringVar(&spec.Device, "device", "auto", "where the network is fitted: auto (the CPU, in this version), cpu or cuda")
	flags.Int32Var(&spec.Threads, "threads", 0, "threads to use (default: all cores)")
	flags.Int64Var(&spec.Seed, "seed", 0, "random seed")
	common.addFlags(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

// policyAt returns the file as the policy in service, which a new one must beat. It returns nil if there is none.
func policyAt(name string) *v1alpha1.StoredPolicy {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	return &v1alpha1.StoredPolicy{URI: name}
}
