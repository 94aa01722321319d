package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/nn/kernel"
)

// version is set by the linker in a release.
var version string

func fullVersion() string {
	if build, known := debug.ReadBuildInfo(); known && version == "" {
		return build.Main.Version
	}
	return version
}

// shortVersion is three numbers, which modelling tools insist on.
func shortVersion() string {
	return cmp.Or(regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(fullVersion()), "0.0.0")
}

func newVersion() *cobra.Command {
	var short bool
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Show the version, and what this machine offers",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if short {
				_, err := fmt.Fprintln(cmd.OutOrStdout(), "solvercore", shortVersion())
				return err
			}
			lines := []string{fmt.Sprintf("solvercore %s %s %s/%s", fullVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)}
			for _, engine := range engines.Auto.Engines {
				found, err := engine.Version()
				if err != nil {
					found = "none: " + err.Error()
				}
				lines = append(lines, engine.Title()+": "+found)
			}
			lines = append(lines, "vector instructions: "+kernel.InstructionSet(), "GPU: "+describeGPUs(os.DirFS("/proc/driver/nvidia/gpus")))
			_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(lines, "\n"))
			return err
		},
	}
	cmd.Flags().BoolVar(&short, "short", false, "show only the version's number, as -v does")
	return cmd
}

// describeGPUs reads the driver's own list, which needs no library.
func describeGPUs(cards fs.FS) string {
	var models []string
	names, _ := fs.Glob(cards, "*/information") // the pattern is valid
	for _, name := range names {
		text, _ := fs.ReadFile(cards, name) // a card that cannot be read is not offered
		if match := regexp.MustCompile(`(?m)^Model:\s*(.+)$`).FindSubmatch(text); match != nil {
			models = append(models, string(match[1]))
		}
	}
	if models == nil {
		return "none found"
	}
	return strings.Join(models, ", ") + " (for evaluators only: solves and trainings use the CPU)"
}
