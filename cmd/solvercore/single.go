package main

import (
	"encoding/json"
	"errors"
	"fmt"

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

// run executes the resource, writes the named file of its result to copyTo, and prints its report.
func (s *single) run(cmd *cobra.Command, resource v1alpha1.Resource, options run.Options, wanted string) error {
	if err := s.complete(cmd, resource); err != nil {
		return err
	}
	file, err := cli.OpenDestination(s.copyTo, append(cli.SourceURIs(resource.Sources()), options.MoreInstances...)...)
	if err != nil {
		return err
	}
	options.Deliver = func(files map[string][]byte) {
		if data, found := files[wanted]; found {
			file.Write(data)
		}
	}
	summary := s.execute(cmd, resource, options)
	if err := errors.Join(s.print(cmd, summary), file.Close()); err != nil {
		return err
	}
	return cli.Exit(summary.ExitCode)
}

// complete puts the common flags in the resource, and checks it.
func (s *single) complete(cmd *cobra.Command, resource v1alpha1.Resource) error {
	if s.output != "" {
		resource.RunSpec().Output = &v1alpha1.Output{URI: s.output}
	}
	if err := validate.Resource(resource); err != nil {
		return input.Errorf("%s", cli.InTermsOfFlags(cmd.Flags(), err.Error()))
	}
	return nil
}

func (s *single) execute(cmd *cobra.Command, resource v1alpha1.Resource, options run.Options) wire.Summary {
	options.Fresh, options.Checked = true, true
	return executeShowing(cmd.Context(), cmd.ErrOrStderr(), resource, options)
}

func (s *single) print(cmd *cobra.Command, summary wire.Summary) error {
	if summary.Artifacts == nil {
		cmd.PrintErrln("solvercore:", summary.Message)
	}
	if !s.asJSON {
		if summary.Answer != "" {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), summary.Answer)
			return err
		}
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
