package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp/solution"
)

// This file lets AMPL, Pyomo and JuMP call the program as they call any solver: solvercore STUB -AMPL [NAME=VALUE]...

const amplOptionsEnv = "solvercore_options"

// scratchAnnotation names, on a command, an output that is removed at the end and so not worth mentioning.
const scratchAnnotation = "scratch"

// translateAMPL turns the protocol's two calls, which no flag parser would accept, into commands.
func translateAMPL(args []string) []string {
	switch {
	case len(args) == 1 && (args[0] == "-v" || args[0] == "--version"):
		return []string{"version", "--short"}
	case len(args) >= 2 && args[1] == "-AMPL":
		return append([]string{"ampl", args[0]}, args[2:]...)
	}
	return args
}

func newAMPL() *cobra.Command {
	return &cobra.Command{
		Use:                "ampl STUB [NAME=VALUE]...",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options := append(amplWord.FindAllString(os.Getenv(amplOptionsEnv), -1), args[1:]...)
			return answerAMPL(cmd, strings.TrimSuffix(args[0], ".nl"), options)
		},
	}
}

// amplWord lets quotes hold spaces.
var amplWord = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)

// setAMPLOptions sets solve's flags from "time_limit=60" or "time_limit 60". The last value of each counts.
func setAMPLOptions(solve *cobra.Command, words []string) error {
	for len(words) > 0 {
		name, value, joined := strings.Cut(words[0], "=")
		words = words[1:]
		flag := solve.Flags().Lookup(strings.ReplaceAll(name, "_", "-"))
		switch {
		case flag == nil || flag.Name == "solution" || flag.Name == "json":
			return input.Errorf("there is no option %q; the options are the flags of solvercore solve, such as time_limit, gap and policy", name)
		case joined:
		case len(words) > 0 && (flag.NoOptDefVal == "" || words[0] == "0" || words[0] == "1"):
			value, words = words[0], words[1:]
		default:
			value = flag.NoOptDefVal
		}
		if err := solve.Flags().Set(flag.Name, strings.Trim(value, `"'`)); err != nil {
			return input.Errorf("option %s: %w", name, err)
		}
	}
	return nil
}

// answerAMPL solves STUB.nl and writes STUB.sol. Any reply counts as success, since the callers read none after a failure.
func answerAMPL(cmd *cobra.Command, stub string, options []string) error {
	scratch, err := os.MkdirTemp("", "espalier-ampl-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.Remove(stub + ".sol"); err != nil && !errors.Is(err, os.ErrNotExist) { // it answered another model
		return input.Errorf("%w", err)
	}

	var message bytes.Buffer
	answer := filepath.Join(scratch, "answer.json")
	solve := newSolve()
	solve.Annotations = map[string]string{scratchAnnotation: scratch}
	solve.SetContext(cmd.Context())
	solve.SetOut(&message)
	solve.SetErr(cmd.ErrOrStderr())
	if err := errors.Join(solve.Flags().Set("output", scratch), solve.Flags().Set("solution", answer), setAMPLOptions(solve, options)); err != nil {
		return err
	}
	ending := solve.RunE(solve, []string{stub + ".nl"})
	data, err := os.ReadFile(answer)
	if err != nil {
		return cmp.Or(ending, err)
	}
	found, err := solution.Decode(bytes.NewReader(data), answer)
	if err != nil {
		return err
	}
	return writeAMPLReply(stub, found, fmt.Sprintf("Espalier %s: %s", shortVersion(), &message))
}

func writeAMPLReply(stub string, found *solution.Solution, message string) error {
	model, err := os.Open(stub + ".nl")
	if err != nil {
		return err
	}
	defer model.Close()
	header, err := bufio.NewReader(model).ReadString('\n')
	if err != nil {
		return err
	}
	var reply bytes.Buffer
	if err := found.WriteAMPL(&reply, message, header); err != nil {
		return err
	}
	return os.WriteFile(stub+".sol", reply.Bytes(), 0o666)
}
