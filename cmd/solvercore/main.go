// Command solvercore solves, trains, optimises and simulates, on a laptop or in a work pod.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/cmd/internal/cli"
	_ "github.com/espalier-ops/espalier/cmd/solvercore/headstart"
)

func main() {
	ctx := cli.UntilSignal()
	root := newRoot()
	root.SetArgs(translateAMPL(os.Args[1:]))
	os.Exit(cli.Execute(ctx, root))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "solvercore",
		Short: "Solve recurring optimisation problems, sooner each time",
		Long:  "Solve recurring optimisation problems, sooner each time.\n\n" + cli.ExitCodes,
	}
	root.AddCommand(newSolve(), newTrain(), newPolicy(), newGenerate(), newRun(), newReport(), newVersion(), newWork(), newInstall(), newAMPL())
	return root
}
