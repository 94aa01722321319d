package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// writeShopsAsMILPs fills the folder "shops" with Manne's models.
func writeShopsAsMILPs(s *session, count int) {
	if err := os.Mkdir(filepath.Join(s.folder, "shops"), 0o700); err != nil {
		s.t.Fatal(err)
	}
	for i := range count {
		var text bytes.Buffer
		if err := must(jobshop.NewManne(must(generate.New("jobshop", "5x5", 1, i)).Shop)).Model.WriteMPS(&text); err != nil {
			s.t.Fatal(err)
		}
		s.write(fmt.Sprintf("shops/%d.mps", i), text.String())
	}
}

func TestAShopInsideAMILPGoesToItsEngineUnlessAnotherIsAskedFor(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	writeShopsAsMILPs(s, 1)
	want := s.runJSON("solve", "shops/0.mps", "--engine", "scip")
	for flags, engine := range map[string]string{"--engine scip": "scip", "": "jobshop", "--engine jobshop": "jobshop", "--set separating/maxrounds=0": "scip"} {
		got := s.runJSON(append([]string{"solve", "shops/0.mps"}, strings.Fields(flags)...)...)
		told := strings.Contains(fmt.Sprint(got), "the model holds a job shop of ")
		if got["engine"] != engine || got["result"] != "Optimal" || got["objective"] != want["objective"] || told != (engine == "jobshop") {
			t.Errorf("%q: got %v, want the objective %v from %s", flags, got, want["objective"], engine)
		}
	}
}

func TestShopsWrittenAsMILPsNeedNoPolicy(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	writeShopsAsMILPs(s, 8)
	if stdout, _ := s.run(wire.ExitDone, "train", "shops", "--out", "none.safetensors", "--budget", "30s"); !strings.Contains(stdout, "No policy is needed") {
		t.Errorf("got %q", stdout)
	}
	if got := s.runJSON("solve", "shops/0.mps", "--policy", "none.safetensors"); got["engine"] != "jobshop" {
		t.Errorf("got %v", got)
	}
	if stdout, _ := s.run(wire.ExitDone, "train", "shops", "--out", "scip.safetensors", "--engine", "scip", "--budget", "1ms"); strings.Contains(stdout, "is needed") {
		t.Errorf("for SCIP, got %q", stdout)
	}
}
