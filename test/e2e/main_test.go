//go:build e2e

// Package e2e tests the images, the chart and the manager on a real cluster. hack/e2e.sh runs it from the
// repository's root.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

var (
	kubeconfig = flag.String("cluster-config", "", "the kubeconfig of a disposable cluster that has the images")
	ownCluster = flag.Bool("own-cluster", false, "the cluster is that of hack/cluster.sh")
	timeout    = flag.Duration("step-timeout", 5*time.Minute, "how long any one thing may take")
)

var (
	objects   client.Client
	clientset *kubernetes.Clientset
)

// managerNamespace is where the chart is installed.
const managerNamespace = "espalier"

// TestCluster runs in stages, since the later ones disturb the manager that all share.
func TestCluster(t *testing.T) {
	connect(t)
	startS3(t)
	restrictedNamespace(t, managerNamespace)
	packaged := t.TempDir()
	run(t, "helm", "package", chartFolder, "--destination", packaged)
	archives, err := filepath.Glob(filepath.Join(packaged, "*.tgz"))
	must(t, err)
	installChart(t, archives[0])
	awaitS3(t)

	// A training's budget is wall-clock time, so it shares its stage only with tests that mostly wait.
	t.Run("Slow", inParallel(map[string]func(space){
		"TrainThenSolve":  trainThenSolve,
		"EvictAndSuspend": evictSuspendAndResume,
		"QuotaOfOnePod":   spreadSearchWithRoomForOnePod,
		"ShardsMakeRoom":  shardsMakeRoomForTheirSearch,
	}))
	t.Run("Quick", inParallel(map[string]func(space){
		"Samples":          simulationSamples,
		"Factory":          factoryWeek,
		"S3":               solveThroughS3,
		"ForeignImage":     optimizeInForeignImage,
		"Fetch":            fetchFromEachPlace,
		"LongestName":      longestName,
		"Sidecar":          sidecarThatNeverExits,
		"FailureThreshold": failureThresholdStopsAllPods,
		"LimitRange":       smallLimitRange,
		"SharedClaim":      claimWithOtherData,
		"Drain":            drainedShardsReturn,
		"Stalls":           everyStallExplainsItself,
	}))
	t.Run("Plugin", inParallel(map[string]func(space){
		"HiGHS":             pluginSolvesInAConfigMap,
		"LargeFile":         pluginSolvesALargeFileThroughS3,
		"Python":            pythonSolvesOnTheCluster,
		"BadInput":          pluginGivesTheExitCodeOfBadInput,
		"IncumbentInLog":    incumbentSurvivesWithNoStore,
		"IncumbentInBucket": incumbentSurvivesInS3,
	}))
	t.Run("Week", func(t *testing.T) { compressedWeek(newSpace(t)) })
	t.Run("Tarball", tarballSolvesWhereItIsUnpacked)
	t.Run("Monitoring", monitoringUsesExportedMetrics)
	t.Run("GPUs", func(t *testing.T) { gpusArePlacedByTheirReadings(newSpace(t)) })
	t.Run("Spread", func(t *testing.T) { spreadRunsSurviveKills(newSpace(t)) })
	t.Run("Faults", func(t *testing.T) { randomFaults(newSpace(t)) })
	t.Run("Neighbours", realNeighbours)
	t.Run("Install", func(t *testing.T) { upgradeUninstallAndKustomize(newSpace(t)) })
}

func inParallel(tests map[string]func(space)) func(*testing.T) {
	return func(t *testing.T) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(newSpace(t))
			})
		}
	}
}

func connect(t *testing.T) {
	if *kubeconfig == "" {
		t.Skip("run make e2e: these tests never use the ambient kubeconfig")
	}
	log.SetLogger(logr.Discard())
	file, err := clientcmd.LoadFromFile(*kubeconfig)
	must(t, err)
	must(t, clientcmd.ResolveLocalPaths(file))
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	must(t, err)
	config.QPS = -1
	must(t, v1alpha1.AddToScheme(scheme.Scheme))
	objects, err = client.New(config, client.Options{})
	must(t, err)
	clientset, err = kubernetes.NewForConfig(config)
	must(t, err)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// try runs a program against the cluster under test, and returns all that it printed.
func try(stdin, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+*kubeconfig)
	cmd.Stdin = strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output), err
}

func run(t testing.TB, program string, args ...string) string {
	t.Helper()
	output, err := try("", program, args...)
	must(t, err)
	return output
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(*timeout); !holds(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func needOwnCluster(t testing.TB) {
	if !*ownCluster {
		t.Skip("this test needs the nodes, volumes or settings of hack/cluster.sh")
	}
}
