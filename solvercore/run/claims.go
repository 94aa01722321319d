package run

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/espalier-ops/espalier/api/wire"
)

const reasonClaimNotWritable = "ClaimNotWritable"

// checkClaims returns a summary if the pod cannot start its work, and otherwise nil. An empty claim that is closed to the
// pod is reported for the manager to open. One that holds files is never changed, so it has to be open where the output goes.
func checkClaims(task *wire.Task, root fs.FS, writable func(folder string) bool) *wire.Summary {
	summary := &wire.Summary{ExitCode: wire.ExitBadInput, Reason: reasonClaimNotWritable}
	for _, claim := range slices.Sorted(maps.Keys(task.WritableClaims)) {
		if folder := task.WritableClaims[claim]; isEmptyVolume(root, folder) && !writable(folder) {
			summary.EmptyClaims = append(summary.EmptyClaims, claim)
		}
	}
	if summary.EmptyClaims != nil {
		summary.Message = fmt.Sprintf("the pod may not write to the empty claims %q", summary.EmptyClaims)
		return summary
	}
	claim, inside, _ := wire.SplitClaim(task.Output)
	mount, checked := task.WritableClaims[claim]
	if !checked {
		return nil
	}
	folder := nearestExisting(root, path.Join(mount, inside))
	if writable(folder) {
		return nil
	}
	summary.Message = fmt.Sprintf("user %d may not write to %s, and the claim holds files that Espalier will not take over unasked; "+
		"set spec.pod.runAsUser or supplementalGroups to that folder's owner, or spec.pod.fsGroup to give the whole claim to a group", os.Getuid(), task.Output)
	return summary
}

func isEmptyVolume(root fs.FS, folder string) bool {
	entries, err := fs.ReadDir(root, path.Join(".", folder))
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != "lost+found" })
}

func nearestExisting(root fs.FS, folder string) string {
	for folder != "/" {
		if _, err := fs.Stat(root, path.Join(".", folder)); err == nil {
			break
		}
		folder = path.Dir(folder)
	}
	return folder
}

// mayWriteTo creates a file, since a mode says nothing of a read-only export or an access list.
// Any other fault, such as a full disk, is for the run itself to report.
func mayWriteTo(folder string) bool {
	probe, err := os.CreateTemp(folder, ".espalier-")
	if err == nil {
		_ = probe.Close()
		_ = os.Remove(probe.Name())
	}
	return !os.IsPermission(err)
}
