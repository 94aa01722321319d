package run_test

import (
	"archive/zip"
	"os"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run"
	"github.com/espalier-ops/espalier/solvercore/run/study"
)

// oldStudies unpacks resources, with the results, journals and blocks that the first release stored for them.
// Their evaluator minimises x from 12 up, and fails for design 7. It met an outage from design 13 on in the runs
// called outage, stopped and holed, and left the constraint out of the first answer in the one called lacking.
func oldStudies(t *testing.T) workspace {
	s := workspace{T: t}
	s.options.BaseDir = t.TempDir()
	archive, err := zip.OpenReader("testdata/studies-version1.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	if err := os.CopyFS(s.options.BaseDir, archive); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "/usr/bin:/bin")
	t.Setenv("CALLS", s.path("calls"))
	t.Setenv("LIMIT", "12")
	saveText(t, s.path("calls"), "")
	return s
}

func TestWhatTheFirstReleaseStoredIsReusedUnlessItMayBeWrong(t *testing.T) {
	s := oldStudies(t)
	for name, want := range map[string]struct {
		calls  int
		reused bool
		// absent must not be in the table.
		absent string
	}{
		"sound": {reused: true}, "swarm": {reused: true}, "sweep": {reused: true},
		"outage":   {calls: 18, absent: "licence"},
		"stopped":  {calls: 19, absent: "licence"},
		"holed":    {calls: 20, absent: "licence"},
		"lacking":  {absent: ",-5,true,"},
		"imported": {},
		"prices":   {calls: 2, absent: "$"},
	} {
		before := s.calls()
		resource, summary := runFile(t, s.path(name+".yaml"), func(v1alpha1.Resource) {})
		reused := strings.Contains(strings.Join(summary.Notes, " "), "these inputs have a stored result")
		if summary.ExitCode != wire.ExitDone || reused != want.reused || s.calls()-before != want.calls {
			t.Errorf("%s made %d calls, and gave %s with the notes %q", name, s.calls()-before, summary.Message, summary.Notes)
			continue
		}
		if table := s.artifact(resource.RunStatus(), study.EvaluationsFile); want.absent != "" && strings.Contains(table, want.absent) {
			t.Errorf("%s has the table\n%s", name, table)
		}
		if search, isSearch := resource.(*v1alpha1.OptimizeRun); isSearch && search.Status.Best.Objective < 12 {
			t.Errorf("%s has the best %+v", name, search.Status.Best)
		}
		if _, _, err := run.Page(t.Context(), resource.RunStatus().Artifacts.URI, nil); err != nil {
			t.Errorf("%s has no report: %v", name, err)
		}
	}
	if _, summary := runFile(t, s.path("misspelt.yaml"), func(v1alpha1.Resource) {}); summary.ExitCode != wire.ExitBadInput {
		t.Errorf("an evaluator with a misspelt key gave %+v", summary)
	}
}

func TestTheFirstReleasesJournalsGoOn(t *testing.T) {
	s := oldStudies(t)
	raised := func(resource v1alpha1.Resource) { resource.(*v1alpha1.OptimizeRun).Spec.MaxEvaluations = 30 }
	if _, summary := runFile(t, s.path("sound.yaml"), raised); summary.ExitCode != wire.ExitDone || s.calls() != 16 || len(summary.Notes) > 0 {
		t.Errorf("auto made %d calls, and gave %+v", s.calls(), summary)
	}
	_, resumed := runFile(t, s.path("swarm.yaml"), raised)
	calls := s.calls() - 16
	_, unbroken := runFile(t, s.path("swarm.yaml"), func(resource v1alpha1.Resource) {
		raised(resource)
		resource.SetName("another")
	})
	if calls != 15 || resumed.Artifacts.Files[0] != unbroken.Artifacts.Files[0] {
		t.Errorf("the swarm made %d calls, and its table differs from an unbroken run's", calls)
	}
}
