package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/wire"
)

func formatsFile(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", "formats", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAwkwardFilesGetTheirAuthorsOptimumAndTheReadersNote(t *testing.T) {
	s := newSession(t)
	for _, test := range []struct {
		file      string
		objective float64
		note      string
	}{
		{"column-named-bin.lp", 45, `"bin" was read as a column`},
		{"column-named-end.lp", 13, `"end" was read as a column`},
		{"no-break-spaces.lp", 4750, "U+00A0"},
		{"unused-column.mps", 42, `"unused"`},
		{"pulp-maximise.mps", 9, "the objective is maximised"},
		{"sos-among-rows.lp", 6, ""},
		{"star-comment.mps", 2, ""},
	} {
		got := s.runJSON("solve", formatsFile(t, test.file))
		objective, _ := got["objective"].(float64)
		if got["result"] != "Optimal" || math.Abs(objective-test.objective) > 1e-6 || !strings.Contains(fmt.Sprint(got["notes"]), test.note) {
			t.Errorf("%s: got %v, want %v and the note %q", test.file, got, test.objective, test.note)
		}
	}
}

func TestAmbiguousFilesAreRefused(t *testing.T) {
	s := newSession(t)
	for file, want := range map[string]string{
		"text-after-end.lp":        `text-after-end.lp:6: "b: x <= 2" stands after End`,
		"semi-continuous-zero.mps": `semi-continuous-zero.mps:12: the file is ambiguous`,
	} {
		if _, stderr := s.run(wire.ExitBadInput, "solve", formatsFile(t, file)); !strings.Contains(stderr, want) {
			t.Errorf("got %q, want %q", stderr, want)
		}
	}
}
