// Command solvercore solves, trains, optimises and simulates, on a laptop or in a work pod.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal saves the work, and a later one ends the process. One that a parent passes on at once is the same signal.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	root := newRoot()
	root.SetArgs(translateAMPL(os.Args[1:]))
	os.Exit(execute(ctx, root))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "solvercore",
		Short: "Solve recurring optimisation problems, sooner each time",
		Long: `Solve recurring optimisation problems, sooner each time.

Exit codes: 0 a proof, or a solution at a limit that you set; 2 bad input; 3 stopped with no usable
solution; 4 interrupted, with the work saved; 1 anything else.`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newSolve(), newTrain(), newGenerate(), newRun(), newReport(), newVersion(), newWork(), newInstall(), newAMPL())
	return root
}

// exitError ends a command that has already said why.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

func execute(ctx context.Context, root *cobra.Command) int {
	// Cobra checks flags and arguments before this hook, so an error without it is one of usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateRequiredFlags()
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	var exit exitError
	switch {
	case err == nil:
		return wire.ExitDone
	case errors.As(err, &exit):
		return int(exit)
	}
	root.PrintErrln("solvercore:", err)
	switch {
	case !started:
		root.PrintErrf("See '%s --help'.\n", cmd.CommandPath())
		return wire.ExitBadInput
	case input.IsError(err):
		return wire.ExitBadInput
	case ctx.Err() != nil:
		return wire.ExitInterrupted
	}
	return wire.ExitRetry
}
