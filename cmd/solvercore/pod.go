package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/solvercore/run"
)

const certificateBundle = "/etc/ssl/certs/ca-certificates.crt"

// newWork is what a work pod runs.
func newWork() *cobra.Command {
	return &cobra.Command{
		Use:    "work TASKFILE",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			task, err := os.ReadFile(args[0])
			if err != nil {
				return err
			}
			pod := run.Pod{Builtins: builtins(), Getenv: os.Getenv, Log: cmd.OutOrStdout()}
			summary := pod.Work(cmd.Context(), task)
			// The file is the kubelet's to create. Without it, the log has the summary.
			if file, err := os.OpenFile(wire.TerminationFile, os.O_WRONLY|os.O_TRUNC, 0); err == nil {
				message, _ := summary.TerminationMessage()
				_, _ = file.Write(message)
				_ = file.Close()
			}
			return cli.Exit(summary.ExitCode)
		},
	}
}

// newInstall is what the init container runs, so that an evaluator's image needs nothing of ours.
func newInstall() *cobra.Command {
	return &cobra.Command{
		Use:    "install DIR",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			return errors.Join(
				copyFile(self, filepath.Join(args[0], "solvercore"), 0o755),
				copyFile(certificateBundle, filepath.Join(args[0], filepath.Base(certificateBundle)), 0o644),
			)
		},
	}
}

func copyFile(from, to string, mode os.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
