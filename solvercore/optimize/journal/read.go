package journal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// relistings bounds how often reading starts over because another writer merged its segments meanwhile.
const relistings = 5

// Contents is what a journal holds.
type Contents struct {
	// Records have distinct IDs, and are sorted by them.
	Records []Record
	// Doubtful are failures from version 1 that an outage may have caused. They should be evaluated again.
	Doubtful []Record
	// Plan is the latest, or nil.
	Plan *Plan
	// Damaged counts the lines that could not be read.
	Damaged int
}

// segment is what one file holds.
type segment struct {
	version int
	records []Record
	plans   []*Plan
	old     []*oldPlan
	damaged int
}

// Read reads every segment. A journal that does not exist is empty. The catalogue and the search's seed serve to upgrade version 1.
func Read(ctx context.Context, folder *store.Dir, catalog space.Catalog, seed int64) (Contents, error) {
	segments, err := readListed(ctx, folder)
	for tries := 1; errors.Is(err, fs.ErrNotExist) && tries < relistings; tries++ {
		segments, err = readListed(ctx, folder)
	}
	if err != nil {
		return Contents{}, err
	}
	var all Contents
	var old []Record
	for _, s := range segments {
		all.Damaged += s.damaged
		if s.version == 1 {
			old = append(old, s.records...)
		} else {
			all.Records = append(all.Records, s.records...)
		}
		for _, plan := range s.old {
			s.plans = append(s.plans, plan.upgraded(catalog, seed))
		}
		for _, plan := range s.plans {
			if plan != nil && (all.Plan == nil || plan.Next > all.Plan.Next) {
				all.Plan = plan
			}
		}
	}
	sound, doubtful := splitOutages(sortedByID(old))
	all.Records = sortedByID(append(all.Records, sound...))
	all.Doubtful = slices.DeleteFunc(doubtful, func(record Record) bool {
		_, repeated := slices.BinarySearchFunc(all.Records, record, compareIDs)
		return repeated
	})
	return all, nil
}

func compareIDs(a, b Record) int { return cmp.Compare(a.Request.ID, b.Request.ID) }

// sortedByID keeps the first record of each ID.
func sortedByID(records []Record) []Record {
	slices.SortStableFunc(records, compareIDs)
	return slices.CompactFunc(records, func(a, b Record) bool { return compareIDs(a, b) == 0 })
}

func readListed(ctx context.Context, folder *store.Dir) ([]segment, error) {
	names, err := folder.List(ctx, "")
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, suffix) })
	segments := make([]segment, len(names))
	reading, ctx := errgroup.WithContext(ctx)
	reading.SetLimit(parallelCalls)
	for i, name := range names {
		reading.Go(func() error {
			data, err := folder.Read(ctx, name)
			if err == nil {
				segments[i], err = parseSegment(folder.Sub(name).URI(), data)
			}
			return err
		})
	}
	return segments, reading.Wait()
}

func parseSegment(name string, data []byte) (segment, error) {
	var s segment
	for line := range bytes.Lines(data) {
		var e entry
		switch err := json.Unmarshal(line, &e); {
		case err != nil:
			s.damaged++
		case e.FormatVersion > formatVersion:
			return segment{}, input.CheckVersion(name, e.FormatVersion, formatVersion)
		case e.FormatVersion > 0:
			s.version = e.FormatVersion
		case e.Record != nil:
			s.records = append(s.records, *e.Record)
		case e.Plan != nil && s.version == 1:
			var old struct{ Plan oldPlan }
			_ = json.Unmarshal(line, &old) // a damaged one is dropped when it is upgraded
			s.old = append(s.old, &old.Plan)
		case e.Plan != nil:
			s.plans = append(s.plans, e.Plan)
		}
	}
	return s, nil
}
