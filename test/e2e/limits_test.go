//go:build e2e

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// smallLimitRange would refuse the default request, and sets the only memory limit that the solver could know of.
func smallLimitRange(s space) {
	s.apply(`---
{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: Container, max: {cpu: 200m, memory: 200Mi}}]}}`)
	job := start[v1alpha1.SolveJob](s, "small", knapsack, `pod: null`)
	threads := start[v1alpha1.SimulationBatch](s, "threads", shaft, inS3(), `pod: null, sample: {count: 1},
  evaluator: {command: [sh, -c, 'test "$GOMAXPROCS" = 1 && exec sh evaluator.sh']}`)
	s.awaitOptimum(job, 21)
	s.awaitSuccess(threads)
}

// claimWithOtherData has a root-owned file on the output's claim, beside a folder that anyone may write to.
func claimWithOtherData(s space) {
	needOwnCluster(s)
	claim := s.createClaim("shared", "local")
	s.apply(fmt.Sprintf(`---
{apiVersion: v1, kind: Pod, metadata: {name: binder}, spec: {restartPolicy: Never, volumes: [{name: v, persistentVolumeClaim: {claimName: shared}}],
  securityContext: {runAsNonRoot: true, runAsUser: 1, seccompProfile: {type: RuntimeDefault}},
  containers: [{name: c, image: %q, command: ["true"], securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`, shellImage))
	eventually(s, "the claim to be bound", func() bool { s.refresh(claim); return claim.Spec.VolumeName != "" })
	theirs, open := filepath.Join(s.volumePath(claim), "ledger.csv"), filepath.Join(s.volumePath(claim), "open")
	must(s, os.WriteFile(theirs, []byte("private"), 0o600))
	must(s, os.Mkdir(open, 0))
	must(s, os.Chmod(open, fs.ModePerm))

	closed := start[v1alpha1.SolveJob](s, "closed", knapsack, `output: {uri: "pvc://shared/solved"}`)
	s.awaitSuccess(start[v1alpha1.SolveJob](s, "open", knapsack, `output: {uri: "pvc://shared/open/solved"}`))
	s.await(closed, "to be refused", func() bool { return ready(closed).Reason == "ClaimNotWritable" })
	info, err := os.Stat(theirs)
	must(s, err)
	if group := info.Sys().(*syscall.Stat_t).Gid; info.Mode() != 0o600 || group != 0 {
		s.Errorf("the other file now has the mode %v and the group %d", info.Mode(), group)
	}
}

// drainedShardsReturn evicts seven of eight shards. With one back-off for the whole Job, they would wait ten minutes.
func drainedShardsReturn(s space) {
	const shards = 8
	batch := start[v1alpha1.SimulationBatch](s, "drained", shaft, inS3(), pausing(600), fmt.Sprintf("sample: {count: %d}, pods: %[1]d, retries: 0", shards),
		`pod: {resources: {requests: {cpu: 10m, memory: 32Mi}}}`)
	var before []corev1.Pod
	s.await(batch, "to run every shard", func() bool { before = running(s.pods(batch)); return len(before) == shards })
	drained := time.Now()
	for _, pod := range before[1:] {
		must(s, evict(s, pod))
	}
	s.await(batch, "to replace the evicted shards", func() bool {
		replacements := slices.DeleteFunc(s.pods(batch), func(pod corev1.Pod) bool {
			return slices.ContainsFunc(before, func(old corev1.Pod) bool { return old.UID == pod.UID })
		})
		return len(replacements) == shards-1
	})
	s.Logf("seven shards were replaced within %v", time.Since(drained).Round(time.Second))
}
