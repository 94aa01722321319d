package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/validate"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run"
)

// single is what the commands that build one resource from flags have in common.
type single struct {
	asJSON bool
	output string
	// copyTo is where the user wants one of the result's files.
	copyTo string
}

func (s *single) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.asJSON, "json", false, "print one JSON document")
	cmd.Flags().StringVar(&s.output, "output", "", "folder or store for results and checkpoints (default ./results)")
}

// run executes the resource, copies out the first of the named files that its result has, and prints its report.
func (s *single) run(cmd *cobra.Command, resource v1alpha1.Resource, options run.Options, wanted ...string) error {
	if s.output != "" {
		resource.RunSpec().Output = &v1alpha1.Output{URI: s.output}
	}
	if err := validate.Resource(resource); err != nil {
		return input.Errorf("%s", cli.InTermsOfFlags(cmd.Flags(), err.Error()))
	}
	if err := checkDestination(s.copyTo); err != nil {
		return err
	}
	options.Fresh, options.Checked = true, true
	summary := executeShowing(cmd.Context(), cmd.ErrOrStderr(), resource, options)
	copyErr := s.copyOut(context.WithoutCancel(cmd.Context()), options, summary.Artifacts, wanted)
	if err := errors.Join(s.print(cmd, summary), copyErr); err != nil {
		return err
	}
	return cli.Exit(summary.ExitCode)
}

func (s *single) print(cmd *cobra.Command, summary wire.Summary) error {
	if summary.Artifacts == nil {
		cmd.PrintErrln("solvercore:", summary.Message)
	}
	if !s.asJSON {
		if summary.Artifacts == nil {
			return nil
		}
		if s.output == "" || s.output != cmd.Annotations[scratchAnnotation] {
			cmd.PrintErrln("saved in", redact.Addresses(summary.Artifacts.URI))
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), summary.Message)
		return err
	}
	document := map[string]any{}
	if summary.Artifacts == nil {
		document["error"] = summary.Message
	} else {
		document["output"] = summary.Artifacts.URI
	}
	if summary.Notes != nil {
		document["notes"] = summary.Notes
	}
	if err := json.Unmarshal(summary.Report, &document); err != nil {
		return err
	}
	return printJSON(cmd.OutOrStdout(), document)
}

// checkDestination refuses now a file that could not be written at the end.
func checkDestination(name string) error {
	if name == "" {
		return nil
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return input.Errorf("%s is a folder; name a file", name)
	}
	if _, err := os.Stat(filepath.Dir(name)); err != nil {
		return input.Errorf("%s cannot be written: %w", name, err)
	}
	return nil
}

func (s *single) copyOut(ctx context.Context, options run.Options, artifacts *v1alpha1.Artifacts, wanted []string) error {
	if s.copyTo == "" {
		return nil
	}
	for _, name := range wanted {
		data, err := options.ReadArtifact(ctx, artifacts, name)
		if !errors.Is(err, fs.ErrNotExist) {
			if err != nil {
				return err
			}
			if data, err = cli.InFormatOf(s.copyTo, name, data); err != nil {
				return err
			}
			return os.WriteFile(s.copyTo, data, 0o666)
		}
	}
	return nil
}
