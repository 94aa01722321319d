package cli

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
)

// SolveFlags builds a SolveJob from a command line.
type SolveFlags struct {
	Job v1alpha1.SolveJob

	parameters                              []string
	policy, warmStart, history, memoryLimit string
	shop                                    shopFlags
}

// Add declares the flags that stand for fields of the spec.
func (f *SolveFlags) Add(flags *pflag.FlagSet) {
	spec := &f.Job.Spec
	flags.StringVar(&f.policy, "policy", "", "a policy `FILE` from solvercore train")
	flags.StringVar((*string)(&spec.Engine), "engine", "auto", "auto, scip, highs or jobshop")
	flags.Var((*Duration)(&spec.TimeLimit), "time-limit", "stop after this wall-clock time, such as 60s or 2h; a bare number is seconds")
	flags.Var((*Gap)(&spec.GapLimit), "gap", "stop at this relative gap, such as 0.008 or 0.8%")
	flags.Float64Var(&spec.AbsoluteGap, "abs-gap", 0, "stop once the objective is this close to the bound")
	flags.Int64Var(&spec.NodeLimit, "node-limit", 0, "stop after this many nodes")
	flags.StringVar(&f.memoryLimit, "memory-limit", "", "stop at this much memory, such as 4Gi")
	flags.Int32Var(&spec.Threads, "threads", 0, "threads to use (default: all cores); with 1, a solve is repeatable")
	flags.Int64Var(&spec.Seed, "seed", 0, "random seed")
	flags.StringVar(&f.warmStart, "warm-start", "", "start from the solution or schedule in this `FILE`")
	flags.BoolVar(&spec.Exact, "exact", false, "prove a MILP's answer in rational arithmetic")
	flags.StringArrayVar(&f.parameters, "set", nil, "set a parameter of SCIP or HiGHS, as `NAME=VALUE`; may be repeated")
	flags.StringVar(&f.history, "history", "", "add each solved model and its solution to this `FOLDER`, for a training to learn from")
	f.shop.add(flags, &spec.ShopSpec)
}

// Complete puts the flags that need converting into the job.
func (f *SolveFlags) Complete(model string) error {
	spec := &f.Job.Spec
	f.Job.Name, spec.Model.URI = ResourceName(model), model
	if f.policy != "" {
		spec.Policy = &v1alpha1.Source{URI: f.policy}
	}
	if f.history != "" {
		spec.History = &v1alpha1.Output{URI: f.history}
	}
	if f.warmStart != "" {
		spec.WarmStart = &v1alpha1.Source{URI: f.warmStart}
	}
	for _, assignment := range f.parameters {
		name, value, found := strings.Cut(assignment, "=")
		if !found {
			return input.Errorf("--set: %q is not NAME=VALUE", assignment)
		}
		if spec.Parameters == nil {
			spec.Parameters = map[string]v1alpha1.Parameter{}
		}
		spec.Parameters[strings.TrimSpace(name)] = v1alpha1.Parameter(strings.TrimSpace(value))
	}
	f.shop.complete(&spec.ShopSpec)
	if f.memoryLimit != "" {
		if err := json.Unmarshal([]byte(strconv.Quote(f.memoryLimit)), &spec.MemoryLimit); err != nil {
			return input.Errorf("--memory-limit: %q is not a size such as 500Mi or 4Gi", f.memoryLimit)
		}
	}
	return nil
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// ResourceName makes a resource's name from a file's.
func ResourceName(file string) string {
	stem, _, _ := strings.Cut(filepath.Base(redact.Addresses(file)), ".")
	name := notInName.ReplaceAllString(strings.ToLower(stem), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), 63)], "-"), "unnamed")
}
