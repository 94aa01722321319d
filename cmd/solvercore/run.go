package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/solvercore/run"
)

func newRun() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "run FILE.yaml...",
		Short: "Run resources with no cluster, and print each with its status",
		Long: `Run resources with no cluster, and print each with its status.

A relative path starts from the YAML file's folder. A configMap source reads a ConfigMap in the same
files. Results go to spec.output, or else ./results, and one that is stored there for the same inputs is
not worked out again.`,
		Example: `  solvercore run train.yaml solve.yaml
  solvercore run --json gearbox.yaml | jq .status.best`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			manifests, err := run.ReadManifests(files)
			if err != nil {
				return err
			}
			for _, object := range manifests.Skipped {
				cmd.PrintErrf("note: %s is for a cluster, and is skipped\n", object)
			}
			ran, exitCode := manifests.Run(cmd.Context(), func(ctx context.Context, resource v1alpha1.Resource, options run.Options) wire.Summary {
				summary := executeShowing(ctx, cmd.ErrOrStderr(), resource, options)
				cmd.PrintErrf("%s %s: %s\n", resource.KindName(), resource.GetName(), summary.Message)
				return summary
			})
			if err := printResources(cmd.OutOrStdout(), ran, asJSON); err != nil {
				return err
			}
			return cli.Exit(exitCode)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON document: the resource, or a List of several")
	return cmd
}

func printResources(out io.Writer, resources []v1alpha1.Resource, asJSON bool) error {
	switch {
	case asJSON && len(resources) == 1:
		return printJSON(out, resources[0])
	case asJSON:
		return printJSON(out, map[string]any{"apiVersion": "v1", "kind": "List", "items": resources})
	}
	for _, resource := range resources {
		text, err := yaml.Marshal(resource)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "---\n%s", text); err != nil {
			return err
		}
	}
	return nil
}
