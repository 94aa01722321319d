//go:build e2e

package e2e

import (
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// stall is a way for a run to be held up, and what kubectl describe must then say.
type stall struct {
	begin  func(space) v1alpha1.Resource
	state  v1alpha1.State
	reason string
	words  string
	// mend, if set, removes the cause, after which the run must succeed unaided.
	mend func(space)
}

func solving(fragments ...string) func(space) v1alpha1.Resource {
	return func(s space) v1alpha1.Resource { return start[v1alpha1.SolveJob](s, "stalled", fragments...) }
}

const wrongSecretKey = "not-the-secret-key"

func stalls() map[string]stall {
	const pending, failed = v1alpha1.StatePending, v1alpha1.StateFailed
	return map[string]stall{
		"BadImage": {state: pending, reason: "ImagePullFailed", words: "localhost/e2e/absent:1", begin: func(s space) v1alpha1.Resource {
			return start[v1alpha1.OptimizeRun](s, "stalled", shaft, inS3(), `evaluator: {image: "localhost/e2e/absent:1"}`)
		}},
		"MissingClaim": {
			state: pending, reason: "Unschedulable", words: `"absent" not found`, begin: solving(`model: {uri: "pvc://absent/plan.mps"}`),
		},
		"MissingSecret": {
			state: pending, reason: "ContainerBlocked", words: `secret "late" not found`, begin: solving(knapsack, inS3(), `storeSecret: late`),
			mend: func(s space) { s.createStoreSecret("late", s3SecretKey) },
		},
		"MissingVolume": {
			state: pending, reason: "MountFailed", words: `"licence" not found`,
			begin: solving(knapsack, `pod: {volumes: [{mountPath: /licence, secret: licence}]}`),
		},
		"MissingTrainJob": {
			state: pending, reason: "WaitingForPolicy", words: "absent", begin: solving(knapsack, `policyRef: {name: absent}`),
		},
		"Unschedulable": {
			state: pending, reason: "Unschedulable", words: "node affinity/selector", begin: solving(knapsack, `pod: {nodeSelector: {disk: punched-card}}`),
		},
		"Quota": {
			state: pending, reason: "PodRejected", words: "exceeded quota: tight",
			begin: func(s space) v1alpha1.Resource { s.limitPods(0); return solving(knapsack)(s) },
			mend:  func(s space) { s.kubectl("delete", "quota", "tight") },
		},
		"WrongCredentials": {state: failed, reason: "Error", words: "403", begin: func(s space) v1alpha1.Resource {
			s.createStoreSecret("wrong", wrongSecretKey)
			return solving(knapsack, inS3(), `storeSecret: wrong, retries: 0`)(s)
		}},
		"FullClaim": {state: failed, reason: "DiskFull", words: "no space left", begin: func(s space) v1alpha1.Resource {
			needOwnCluster(s)
			s.createClaim("full", "full")
			return solving(knapsack, `output: {uri: "pvc://full/results"}, retries: 0`)(s)
		}},
		"FullScratch": {state: failed, reason: "DiskFull", words: "exceeds the limit", begin: func(s space) v1alpha1.Resource {
			return start[v1alpha1.OptimizeRun](s, "stalled", shaft, inS3(), `
  evaluator: {command: [sh, -c, "head -c 4000000 /dev/zero >out.dat; sleep 600"]},
  pod: {volumes: [{mountPath: /tmp, emptyDir: {sizeLimit: 1Mi}}]}, retries: 0`)
		}},
		// Files in memory count against the pod and belong to no process, so the kernel kills the largest: solvercore.
		"OutOfMemory": {state: failed, reason: "OutOfMemory", words: "limits.memory", begin: func(s space) v1alpha1.Resource {
			return start[v1alpha1.OptimizeRun](s, "stalled", shaft, inS3(), `
  evaluator: {command: [sh, -c, "head -c 64000000 /dev/zero >/dev/shm/ballast; sleep 600"]},
  pod: {resources: {limits: {memory: 64Mi}}}, retries: 0`)
		}},
		"MalformedModel": {state: failed, reason: "BadInput", words: "spec.model", begin: solving(`model: {inline: "Dear solver, please help."}`)},
	}
}

func everyStallExplainsItself(s space) {
	tests := map[string]func(space){}
	for name, stall := range stalls() {
		tests[name] = stall.test
	}
	inParallel(tests)(s.T)
}

func (want stall) test(s space) {
	resource := want.begin(s)
	s.await(resource, "to be "+string(want.state)+" with "+want.reason, func() bool {
		return resource.RunStatus().State == want.state && ready(resource).Reason == want.reason
	})
	s.Log(ready(resource).Message)
	description := s.kubectl("describe", reference(resource))
	_, status, _ := strings.Cut(description, "\nStatus:")
	if !strings.Contains(status, want.words) || strings.Contains(description, wrongSecretKey) {
		s.Errorf("kubectl describe must say %q, and show no credentials:\n%s", want.words, description)
	}
	if pods := s.pods(resource); len(pods) > 1 {
		s.Errorf("%d pods ran, want no retry", len(pods))
	}
	if want.mend != nil {
		want.mend(s)
		s.awaitSuccess(resource)
	}
}
