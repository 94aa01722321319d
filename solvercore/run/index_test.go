package run

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/espalier-ops/espalier/solvercore/store"
)

func TestAResultPrunedSinceTheListingIsLeftOut(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, fstest.MapFS{"kept/result.json": {Data: []byte(`{"kind": "SolveJob", "name": "week"}`)}}); err != nil {
		t.Fatal(err)
	}
	root, err := store.OpenDir(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	runs, notes, err := readRuns(t.Context(), root, []string{"kept/result.json", "pruned/result.json"})
	if err != nil || len(runs) != 1 || runs[0].Folder != "kept" || !strings.Contains(strings.Join(notes, ""), "1 of 2") {
		t.Errorf("got %+v, with the notes %q and the error %v", runs, notes, err)
	}
}
