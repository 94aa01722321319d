package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/controllers/diagnose"
)

// A run may be followed for hours, so a broken connection is tried again for a minute.
const (
	watchRetries    = 60
	watchRetryPause = time.Second
)

var errDeleted = errors.New("was deleted")

func newWait(c *cluster) *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:     "wait KIND/NAME",
		Short:   "Follow a run until it succeeds or fails, and exit with its code",
		Example: "  kubectl espalier wait solvejob/week-37 --timeout 1h",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if timeout > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, timeout)
				defer cancel()
			}
			r, err := c.follow(ctx, args[0], finished)
			if ctx.Err() != nil {
				fmt.Fprintf(c.notices, "%s has not finished\n", args[0])
				return cli.Exit(wire.ExitInterrupted)
			} else if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), describe(r))
			return cli.Exit(exitCode(r))
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, with exit code 4 (default never)")
	return cmd
}

func finished(r v1alpha1.Resource) bool { return r.RunStatus().State.Finished() }

// exitCode is what solvercore would have ended a finished run with.
func exitCode(r v1alpha1.Resource) int {
	status := r.RunStatus()
	if solve, isSolve := r.(*v1alpha1.SolveJob); isSolve && status.State == v1alpha1.StateSucceeded {
		return solve.Status.Models.ExitCode()
	} else if status.State == v1alpha1.StateSucceeded {
		return wire.ExitDone
	}
	switch diagnose.CauseOf(r).Reason {
	case diagnose.OutputRequired, diagnose.InvalidSettings, diagnose.InvalidSchedule, diagnose.PolicyNotFound:
		return wire.ExitBadInput
	case diagnose.DeadlineExceeded:
		return wire.ExitInterrupted
	}
	return max(int(status.Attempt.ExitCode), wire.ExitRetry)
}

// follow shows each change of a resource until its status answers its spec and is as wanted.
func (c *cluster) follow(ctx context.Context, kindAndName string, wanted func(v1alpha1.Resource) bool) (v1alpha1.Resource, error) {
	name, err := qualified(kindAndName)
	if err != nil {
		return nil, err
	}
	var found v1alpha1.Resource
	var shown string
	triesLeft := 0     // a resource that was never seen is not looked for again
	for found == nil { // the API server ends every watch after a while
		err := c.watch(ctx, name, func(r v1alpha1.Resource) bool {
			triesLeft = watchRetries
			if r.RunStatus().ObservedGeneration != r.GetGeneration() {
				return true
			}
			if wanted(r) {
				found = r
				return false
			}
			if text := describe(r); text != shown {
				fmt.Fprintln(c.notices, text)
				shown = text
			}
			return true
		})
		if err == nil {
			continue
		}
		if triesLeft == 0 || errors.Is(err, errDeleted) {
			return nil, err
		}
		triesLeft--
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(watchRetryPause):
		}
	}
	return found, nil
}

// watch visits the resource as it is and after each change, until visit returns false or kubectl ends.
func (c *cluster) watch(ctx context.Context, name string, visit func(v1alpha1.Resource) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	from, to := io.Pipe()
	defer from.Close()
	go func() {
		to.CloseWithError(c.kubectl(ctx, nil, to, "get", "--watch", "--output-watch-events", "--output=json", "--", name))
	}()
	for events := json.NewDecoder(from); ; {
		var event struct {
			Type   string
			Object json.RawMessage
		}
		err := events.Decode(&event)
		switch {
		case errors.Is(err, io.EOF) || err == nil && event.Type == "ERROR":
			return ctx.Err()
		case err != nil:
			return err
		case event.Type == "DELETED":
			return fmt.Errorf("%s %w", name, errDeleted)
		}
		r, err := decodeResource(event.Object)
		if err != nil || !visit(r) {
			return err
		}
	}
}

// describe puts a resource's state in a line.
func describe(r v1alpha1.Resource) string {
	status, cause := r.RunStatus(), diagnose.CauseOf(r)
	if figures := figures(r); status.State == v1alpha1.StateRunning && figures != "" {
		return "Running: " + figures
	}
	return fmt.Sprintf("%s (%s): %s", status.State, cause.Reason, cause.Message)
}

// figures is empty until a pod has reported some.
func figures(r v1alpha1.Resource) string {
	switch r := r.(type) {
	case *v1alpha1.SolveJob:
		switch status := r.Status; {
		case status.Models != nil:
			return fmt.Sprintf("%d of %d models", status.Models.Solved+status.Models.Unchanged+status.Models.Failed, status.Models.Total)
		case status.Objective != nil && status.Gap != nil:
			return fmt.Sprintf("objective %.12g, gap %.3g%%", *status.Objective, 100**status.Gap)
		case status.Objective != nil:
			return fmt.Sprintf("objective %.12g", *status.Objective)
		}
	case *v1alpha1.TrainJob:
		return r.Status.Stage
	case *v1alpha1.SimulationBatch:
		return r.Status.Done
	case *v1alpha1.OptimizeRun:
		if r.Status.Evaluations != nil {
			return fmt.Sprintf("%d evaluations", *r.Status.Evaluations)
		}
	}
	return ""
}
