//go:build e2e

package e2e

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var neighbours = flag.String("neighbours", "", "the folder in which hack/neighbours.sh has built Kueue and Flux")

func realNeighbours(t *testing.T) {
	if *neighbours == "" {
		t.Skip("run make neighbours")
	}
	needOwnCluster(t)
	t.Run("Kueue", func(t *testing.T) { kueueQueuesPreemptsAndResumes(newSpace(t)) })
	t.Run("Flux", func(t *testing.T) { fluxAppliesCommitsAndWaits(newSpace(t)) })
}

func neighbourFile(name string, elements ...string) string {
	return filepath.Join(append([]string{*neighbours, name}, elements...)...)
}

func installDefinitions(t testing.TB, folder string) {
	run(t, "kubectl", "apply", "--server-side", "--filename", folder)
	run(t, "kubectl", "wait", "--for=condition=Established", "--filename", folder)
}

// startNeighbour runs a controller on the cluster's network until the test ends. Its log goes beside the cluster's.
func startNeighbour(t testing.TB, name string, command ...string) {
	log, err := os.Create(filepath.Join(".cluster/state/logs", name+".log"))
	must(t, err)
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Env = []string{"KUBECONFIG=" + *kubeconfig, "PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true"}
	cmd.Stdout, cmd.Stderr = log, log
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // the test's context has killed it
		log.Close()
	})
}
