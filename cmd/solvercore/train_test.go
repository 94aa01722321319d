package main

import (
	"bytes"
	"os"
	"path/filepath"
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
