package journal

import (
	"testing"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/store"
)

func TestMergingKeepsEveryRecordAndTheLatestPlan(t *testing.T) {
	folder, err := store.OpenDir(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const count = mergeCount + 3
	writer := NewWriter(folder)
	for id := 1; id <= count; id++ {
		plan := &Plan{Next: id}
		if id > mergeCount-2 {
			plan = nil
		}
		if err := writer.Commit(t.Context(), plan, []Record{{Request: evaluate.Request{ID: id}}}); err != nil {
			t.Fatal(err)
		}
	}
	names, _ := folder.List(t.Context(), "")
	contents, err := Read(t.Context(), folder, space.Catalog{}, 0)
	if err != nil || len(names) != 4 || len(contents.Records) != count || contents.Plan.Next != mergeCount-2 {
		t.Errorf("%d segments hold %d records and %+v (%v)", len(names), len(contents.Records), contents.Plan, err)
	}
}

func FuzzParseSegment(f *testing.F) {
	f.Add([]byte("{\"formatVersion\":1}\n{\"plan\":{\"first\":1}}\n{\"evaluation\":{\"request\":{\"id\":1}}}\n{\"eval"))
	f.Add([]byte(`{"formatVersion":2}` + "\n" + `{"plan":{"next":3,"awaited":[{"id":2,"row":"1.2"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		segment, err := parseSegment("segment", data)
		if err != nil && !input.IsError(err) {
			t.Error(err)
		}
		for _, plan := range segment.old {
			plan.upgraded(space.Catalog{}, 0)
		}
		if sound, doubtful := splitOutages(segment.records); len(sound)+len(doubtful) != len(segment.records) {
			t.Errorf("%d records became %d and %d", len(segment.records), len(sound), len(doubtful))
		}
	})
}
