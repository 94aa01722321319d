package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/settings"
)

// writePolicy writes one that switches SCIP's cuts off, and returns its bytes.
func writePolicy(s *session, name string) []byte {
	p := &policy.Policy{Engine: "scip", Parts: []policy.Part{settings.Part(driver.ParseParams("separating/emphasis=off"))}}
	p.TrainedOn = policy.Provenance{Source: "history", Instances: 30, Method: "auto"}
	data := must(p.Encode())
	s.write(name, string(data))
	return data
}

func TestTrainKeepsThePolicyAtOutUnlessItFindsAFasterOne(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	s.run(wire.ExitDone, "generate", "setcover", "--size", "30x30", "--count", "8", "--out", "history")
	before := writePolicy(s, "weekly.safetensors")
	stdout, _ := s.run(wire.ExitDone, "train", "history", "--out", "weekly.safetensors", "--budget", "1ms")
	if after := must(os.ReadFile(filepath.Join(s.folder, "weekly.safetensors"))); !bytes.Equal(before, after) || !strings.Contains(stdout, "stays") {
		t.Errorf("a training that proved nothing printed %q, and left %d bytes of %d", stdout, len(after), len(before))
	}
}

func TestAUserCanTellWhatAPolicyHoldsAndDoes(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	s.run(wire.ExitDone, "generate", "setcover", "--size", "30x30", "--count", "3", "--out", "weeks")
	digest := fmt.Sprintf("%x", sha256.Sum256(writePolicy(s, "weekly.safetensors")))
	week := must(filepath.Glob(filepath.Join(s.folder, "weeks", "*")))[0]

	stdout, stderr := s.run(wire.ExitDone, "solve", week, "--policy", "weekly.safetensors", "--json")
	want := map[string]any{"name": "weekly.safetensors", "sha256": digest, "parts": []any{"settings"}}
	if got := decode(t, stdout)["appliedPolicy"]; !reflect.DeepEqual(got, want) || !strings.Contains(stderr, "applies settings") {
		t.Errorf("the solve gave %v, and printed %q", got, stderr)
	}

	stdout, _ = s.run(wire.ExitDone, "policy", "show", "weekly.safetensors")
	if !strings.Contains(stdout, "separating/emphasis=off") || !strings.Contains(stdout, `30 models from "history"`) {
		t.Errorf("show printed %s", stdout)
	}
	if got := s.runJSON("policy", "show", "weekly.safetensors"); got["sha256"] != digest || len(got["parts"].([]any)) != 1 {
		t.Errorf("show gave %v", got)
	}

	compared := s.runJSON("policy", "compare", "weekly.safetensors", "weeks")
	if interval := compared["speedUp"].(map[string]any); interval["instances"] != 3.0 || interval["low"].(float64) > interval["high"].(float64) {
		t.Errorf("compare gave %v", compared)
	}
	for _, model := range compared["models"].([]any) {
		if parts := model.(map[string]any)["parts"]; !reflect.DeepEqual(parts, want["parts"]) {
			t.Errorf("compare gave %v", model)
		}
	}
	s.run(wire.ExitBadInput, "policy", "show", week)
	s.run(wire.ExitBadInput, "policy", "compare", "weekly.safetensors", "missing.mps")
	s.run(wire.ExitBadInput, "policy", "compare", "weekly.safetensors", "weeks", "--gap", "5")
}

func TestTrainingOnAMissingGPUFailsBeforeItsWork(t *testing.T) {
	s := newSession(t)
	s.env = []string{"CUDA_VISIBLE_DEVICES="}
	_, stderr := s.run(wire.ExitBadInput, "train", ".", "--out", "weekly.safetensors", "--device", "cuda")
	if !strings.Contains(stderr, "the device cuda cannot be used") {
		t.Errorf("got %q", stderr)
	}
}
