// Kubectl-espalier is a kubectl plugin that solves a file on a cluster, follows runs, and fetches or shows their results.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/espalier-ops/espalier/cmd/internal/cli"
)

func main() {
	forwarded := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	forwarded.StringP("namespace", "n", "", "as for kubectl")
	forwarded.String("context", "", "as for kubectl")
	forwarded.String("kubeconfig", "", "as for kubectl")
	root := newRoot(&cluster{kubectl: kubectlWith(forwarded), notices: os.Stderr})
	root.PersistentFlags().AddFlagSet(forwarded)
	os.Exit(cli.Execute(cli.UntilSignal(), root))
}

func newRoot(c *cluster) *cobra.Command {
	root := &cobra.Command{
		Use:         "kubectl-espalier",
		Long:        "Work with Espalier's resources.\n\n" + cli.ExitCodes,
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl espalier"},
	}
	root.PersistentFlags().StringVar(&c.image, "image", "busybox:1.37", "an image with sleep, cat and find, for reading a claim")
	root.AddCommand(newSolve(c), newWait(c), newFetch(c), newView(c), newResults(c))
	return root
}

// kubectlWith runs kubectl with those of the flags that the user has set.
func kubectlWith(flags *pflag.FlagSet) func(context.Context, io.Reader, io.Writer, ...string) error {
	return func(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
		var common []string
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				common = append(common, "--"+flag.Name+"="+flag.Value.String())
			}
		})
		var complaint strings.Builder
		kubectl := exec.CommandContext(ctx, "kubectl", slices.Concat(common, args)...)
		kubectl.Stdin = in
		kubectl.Stdout = out
		kubectl.Stderr = &complaint
		if err := kubectl.Run(); err != nil {
			return fmt.Errorf("kubectl %s: %w: %s", args[0], err, strings.TrimSpace(complaint.String()))
		}
		return nil
	}
}
