package lifecycle

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

// An upgrade that changed one of these hashes would run every such resource again.
func TestGoldenHashes(t *testing.T) {
	const settings = `output: {uri: "s3://out"}, storeSecret: keys, suspend: true, retries: 1, deadline: 1h, keepJob: 0s,
		pod: {resources: {limits: {cpu: 2}}, nodeSelector: {a: b}}`
	golden := map[string]struct{ spec, unhashed, runHash, podHash string }{
		"SolveJob": {
			`model: {uri: "s3://plans/week-37.mps.gz"}, policyRef: {name: deliveries}, timeLimit: 1h, gapLimit: 0.008, memoryLimit: 2Gi`,
			"threads: 2, policyWait: 5m", "293d6a5a6405899a", "34270ebac05e",
		},
		"TrainJob": {
			`branching: {instances: {uri: "s3://plans/history/"}, gapLimit: 0.008}, budget: 20m, runID: second`,
			"threads: 2, device: cpu, schedule: '@daily'", "78813f729899ad6d", "41767634fe02",
		},
		"OptimizeRun": {
			fake.Specs["OptimizeRun"] + "catalog: {uri: bearings.csv}, maxEvaluations: 300, seed: 1",
			"pods: 2, workers: 4", "3bd8cea33ed0121a", "0d6f50462c33",
		},
		"SimulationBatch": {
			"evaluator: {builtin: tether-net}, sample: {count: 200}, seed: 1",
			"pods: 2, workers: 4", "269aaa59906f678d", "0d6f50462c33",
		},
	}
	for kind, g := range golden {
		decode := func(spec string) v1alpha1.Resource {
			r := v1alpha1.New(kind)
			if err := yaml.UnmarshalStrict([]byte("spec: {"+spec+"}"), r); err != nil {
				t.Fatal(err)
			}
			return r
		}
		tuned := decode(g.spec + ", " + g.unhashed + ", " + settings)
		got := [...]string{v1alpha1.RunHash(decode(g.spec)), v1alpha1.RunHash(tuned), podHash(tuned), limitsHash(tuned)}
		if want := [...]string{g.runHash, g.runHash, g.podHash, "3c41ae934b47"}; got != want {
			t.Errorf("%s: got %v, want %v", kind, got, want)
		}
	}
}
