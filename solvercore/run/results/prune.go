package results

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// Retention says what stays in a resource's folder. The last good result always does.
type Retention struct {
	// Count is the number of results.
	Count int
	// Current is the folder of the result that has just been reported, which counts as the newest.
	Current string
	// Checkpoints are those that the present spec would go on from.
	Checkpoints *store.Dir
	// Policies has the SHA-256 of each policy that is in service or pinned.
	Policies []string
	// SpareRun keeps every result of the current run hash, since another shard may be reporting one.
	SpareRun bool
}

// Only folders with such names are ever deleted, so a user's own files are safe.
var (
	runFolder     = regexp.MustCompile(`^[0-9a-f]{16}/(\d{8}-\d{6}-[0-9a-z]+|work-[0-9a-f]*|` + wire.BatchesFolder + `|queue|pods)/`)
	attemptFolder = regexp.MustCompile(`/\d{8}-\d{6}-`)
)

// Prune deletes the other results, and checkpoints that no run will use. It returns the folders of the results that stay.
func (r Retention) Prune(ctx context.Context, home *store.Dir) (kept []string, err error) {
	names, err := home.List(ctx, "")
	if err != nil {
		return nil, err
	}
	latest, err := ReadLatest(ctx, home)
	if err != nil {
		return nil, err
	}
	files := map[string][]string{}
	for _, name := range names {
		if folder := runFolder.FindString(name); folder != "" {
			files[path.Clean(folder)] = append(files[path.Clean(folder)], name[len(folder):])
		}
	}
	newestFirst := func(a, b string) int { return cmp.Compare(path.Base(b), path.Base(a)) }
	var surplus []string
	room := r.Count - 1
	for _, folder := range slices.SortedFunc(maps.Keys(files), newestFirst) {
		sameRun := path.Dir(folder) == path.Dir(r.Current)
		if !attemptFolder.MatchString(folder) {
			inUse := home.Sub(folder).URI() == r.Checkpoints.URI() || (sameRun && !strings.Contains(folder, "/work-"))
			if !inUse {
				surplus = append(surplus, folder)
			}
			continue
		}
		stays := folder == r.Current || (sameRun && r.SpareRun) || (latest != nil && folder == latest.Folder)
		if folder != r.Current && room > 0 && slices.Contains(files[folder], report.RecordFile) {
			stays = true
			room--
		}
		if !stays && slices.Contains(files[folder], v1alpha1.PolicyFile) {
			policy, err := home.Sub(folder).Read(ctx, v1alpha1.PolicyFile)
			if err != nil {
				return nil, err
			}
			stays = slices.Contains(r.Policies, fmt.Sprintf("%x", sha256.Sum256(policy)))
		}
		if stays {
			kept = append(kept, folder)
		} else {
			surplus = append(surplus, folder)
		}
	}
	if err := forget(ctx, home, latest, kept); err != nil {
		return nil, err
	}
	return kept, remove(ctx, home, surplus, kept)
}

// forget takes results out of latest.json before they go, so that it never names one that is missing.
func forget(ctx context.Context, home *store.Dir, latest *wire.Latest, kept []string) error {
	if latest == nil {
		return nil
	}
	count := len(latest.Earlier)
	latest.Earlier = slices.DeleteFunc(latest.Earlier, func(result wire.GoodResult) bool { return !slices.Contains(kept, result.Folder) })
	if len(latest.Earlier) == count {
		return nil
	}
	return WriteJSON(ctx, home, wire.LatestFile, latest)
}

func remove(ctx context.Context, home *store.Dir, surplus, kept []string) error {
	for _, folder := range surplus {
		run := path.Dir(folder)
		if !slices.ContainsFunc(kept, func(result string) bool { return path.Dir(result) == run }) {
			if err := home.Sub(run).Delete(ctx, markerFile); err != nil {
				return err
			}
		}
		if err := home.Sub(folder).RemoveAll(ctx); err != nil {
			return err
		}
		home.Sub(run).RemoveIfEmpty()
	}
	return nil
}
