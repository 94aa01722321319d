// Command operator measures the manager beside bare Jobs, on the cluster of hack/cluster.sh. It needs root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
)

var (
	pairs  = flag.Int("pairs", 7, "how often to time a SolveJob and a bare Job")
	scale  = flag.Float64("scale", 1, "the share of the targets' numbers of objects to create")
	groups = flag.String("groups", "jobs,schedules", "the groups of measures to take, each on a new cluster")
	limit  = flag.Duration("limit", 20*time.Minute, "how long a group may take")
	inside = flag.Bool("inside", false, "measure now: the program sets this when it starts itself on the cluster's network")
)

func main() {
	log.SetFlags(log.Ltime)
	flag.Parse()
	if os.Geteuid() != 0 {
		fmt.Println("Skipped: the test cluster needs root.")
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	run := measureGroups
	if *inside {
		run = measure
	}
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func scaled(count int) int { return max(int(*scale*float64(count)), 1) }

// command leaves standard output to the table.
func command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	return cmd
}

const clusterScript, images = "hack/cluster.sh", ".cluster/images"

func measureGroups(ctx context.Context) error {
	if err := command(ctx, "go", "run", "./images", "-out", images, "manager", "solvercore").Run(); err != nil {
		return err
	}
	bench.Header("Measure", "Espalier", "Beside", "Target", "Verdict")
	for group := range strings.SplitSeq(*groups, ",") {
		if err := onNewCluster(ctx, group); err != nil {
			return fmt.Errorf("%s: %w", group, err)
		}
	}
	return nil
}

// onNewCluster starts the cluster, installs the chart, and runs this program again where it can reach them.
func onNewCluster(ctx context.Context, group string) (err error) {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := command(ctx, clusterScript, "up").Run(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, command(context.WithoutCancel(ctx), clusterScript, "down").Run()) }()
	for _, step := range [][]string{
		{clusterScript, "load", images + "/manager.oci.tar", images + "/solvercore.oci.tar"},
		// With no lease to renew, every write of the manager's is about a resource.
		{clusterScript, "run", "helm", "install", "espalier", "charts/espalier", "--namespace", managerNamespace, "--create-namespace",
			"--set", fmt.Sprint("leaderElection=false,progress.budget=", progressBudget),
			// It must not be sent to the stand-in node.
			"--set", `nodeSelector.kubernetes\.io/os=linux`, "--wait"},
	} {
		if err := command(ctx, step...).Run(); err != nil {
			return fmt.Errorf("%q: %w", step, err)
		}
	}
	measuring := command(ctx, slices.Concat([]string{clusterScript, "run", self}, os.Args[1:], []string{"-inside", "-groups", group})...)
	measuring.Stdout = os.Stdout
	return measuring.Run()
}

// measure runs one group's parts in order. Each leaves its objects as load for the next.
func measure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, *limit)
	defer cancel()
	c, err := connect()
	if err != nil {
		return err
	}
	parts, known := map[string][]func(context.Context) error{
		"jobs":      {c.latency, c.idleWrites, c.burst, c.progressTraffic, c.memoryInACrowd},
		"schedules": {c.schedules},
	}[*groups]
	if !known {
		return errors.New("there is no such group")
	}
	for _, part := range parts {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}
