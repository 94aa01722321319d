// Command solvercore solves, trains, optimises and simulates, on a laptop or in a work pod.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/cmd/internal/cli"
	_ "github.com/espalier-ops/espalier/cmd/solvercore/headstart"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal saves the work, and a later one ends the process. One that a parent passes on at once is the same signal.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	// A closed terminal or connection may hang up more than once, and then breaks the pipes. Neither may cut the saving short.
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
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
	root.AddCommand(newSolve(), newTrain(), newGenerate(), newRun(), newReport(), newVersion(), newWork(), newInstall(), newAMPL())
	return root
}
