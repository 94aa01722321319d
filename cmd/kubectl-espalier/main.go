// Kubectl-espalier is a kubectl plugin that fetches the result of any Espalier resource, wherever it is kept.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newRoot().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:          "kubectl-espalier",
		Annotations:  map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl espalier"},
		SilenceUsage: true,
	}
	forwarded := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	forwarded.StringP("namespace", "n", "", "as for kubectl")
	forwarded.String("context", "", "as for kubectl")
	forwarded.String("kubeconfig", "", "as for kubectl")
	root.PersistentFlags().AddFlagSet(forwarded)

	c := &cluster{kubectl: kubectlWith(forwarded), notices: os.Stderr}
	root.PersistentFlags().StringVar(&c.image, "image", "busybox:1.37", "an image with sleep and cat, for reading a claim")
	root.AddCommand(newFetch(c))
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
