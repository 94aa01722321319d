package results

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// maxEarlier makes a history of ten, as in a status.
const maxEarlier = 9

// ReadLatest returns nil if the resource has no good result yet.
func ReadLatest(ctx context.Context, home *store.Dir) (*wire.Latest, error) {
	var latest wire.Latest
	if found, err := ReadJSON(ctx, home, wire.LatestFile, &latest); !found || latest.Folder == "" {
		return nil, err
	}
	return &latest, nil
}

// MarkLatest makes a finished result the resource's last good one.
func MarkLatest(ctx context.Context, home *store.Dir, runHash string, stored *Stored) error {
	before, err := ReadLatest(ctx, home)
	if err != nil {
		return err
	}
	summary := stored.Summary
	latest := wire.Latest{FormatVersion: FormatVersion, GoodResult: wire.GoodResult{
		RunHash: runHash, InputDigest: summary.InputDigest, Time: time.Now().UTC().Truncate(time.Second),
		Folder: path.Join(runHash, stored.Folder), Files: stored.Files,
		Reason: summary.Reason, Message: summary.Message, Report: summary.Report,
	}}
	if before != nil {
		if before.Folder == latest.Folder {
			return nil
		}
		earlier := slices.Insert(before.Earlier, 0, before.GoodResult)
		earlier = slices.DeleteFunc(earlier, func(result wire.GoodResult) bool { return result.Folder == latest.Folder })
		latest.Earlier = earlier[:min(len(earlier), maxEarlier)]
	}
	return WriteJSON(ctx, home, wire.LatestFile, latest)
}

// WriteJSON creates or replaces a file.
func WriteJSON(ctx context.Context, folder *store.Dir, name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return folder.Write(ctx, name, data)
}
