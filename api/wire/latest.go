package wire

import (
	"encoding/json"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// LatestFile lies in a resource's own folder, and names its last good result.
const LatestFile = "latest.json"

// Latest is the contents of a [LatestFile].
type Latest struct {
	FormatVersion int `json:"formatVersion"`
	GoodResult
	// Earlier are the last few good results before it that are still stored, newest first.
	Earlier []GoodResult `json:"earlier,omitempty"`
}

// GoodResult is a run that ended with [ExitDone].
type GoodResult struct {
	RunHash     string    `json:"runHash"`
	InputDigest string    `json:"inputDigest,omitempty"`
	Time        time.Time `json:"time"`
	// Folder holds the files. It is relative to the resource's folder.
	Folder  string              `json:"folder"`
	Files   []v1alpha1.Artifact `json:"files"`
	Reason  string              `json:"reason"`
	Message string              `json:"message,omitempty"`
	// Report is the kind's own part of the status.
	Report json.RawMessage `json:"report,omitempty"`
}
