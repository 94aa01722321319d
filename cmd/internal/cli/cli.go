// Package cli holds what solvercore and the kubectl plugin have in common: exit codes, and the flags of a solve.
package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
)

// ExitCodes is for a program's help.
const ExitCodes = `Exit codes: 0 a proof, or a solution at a limit that you set; 2 bad input; 3 stopped with no usable
solution; 4 interrupted, with the work saved; 1 anything else.`

// Exit ends a command that has already said why.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// Execute runs a program's command, says what went wrong, and returns the exit code.
func Execute(ctx context.Context, root *cobra.Command) int {
	root.SilenceUsage = true
	root.SilenceErrors = true
	// Cobra checks flags and arguments before this hook, so an error without it is one of usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateRequiredFlags()
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	var exit Exit
	switch {
	case err == nil:
		return wire.ExitDone
	case errors.As(err, &exit):
		return int(exit)
	}
	root.PrintErrln(root.DisplayName()+":", err)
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
