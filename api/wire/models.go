package wire

import "github.com/espalier-ops/espalier/api/v1alpha1"

// The files of a SolveJob's result when its model is a folder.
const (
	// ModelsFile holds a [ModelTable].
	ModelsFile = "models.json"
	// SummaryFile has the same rows, for a spreadsheet.
	SummaryFile = "summary.csv"
	// SolutionsFile is an archive of the models' solutions, for an output that clients cannot read.
	SolutionsFile = "solutions.zip"
)

// ModelTable lists a folder's models by name.
type ModelTable struct {
	FormatVersion int           `json:"formatVersion"`
	Models        []ModelResult `json:"models"`
}

// ModelState says what a run did about one file.
type ModelState string

// The states of a folder's files.
const (
	ModelSolved     ModelState = "solved"
	ModelUnchanged  ModelState = "unchanged"
	ModelFailed     ModelState = "failed"
	ModelUnfinished ModelState = "unfinished"
	// ModelSkipped marks a file that is not a model. No table lists one.
	ModelSkipped ModelState = "skipped"
)

// ModelResult is one row of a [ModelTable].
type ModelResult struct {
	// Name is the file's, within the folder.
	Name  string     `json:"name"`
	State ModelState `json:"state"`
	// ExitCode is what a solve of this model alone would have given.
	ExitCode int    `json:"exitCode"`
	Message  string `json:"message,omitempty"`
	v1alpha1.SolveReport
	Notes []string `json:"notes,omitempty"`
	// SHA256 is that of the model's file.
	SHA256 string `json:"sha256,omitempty"`
	// Folder holds the files. It is relative to the resource's folder, and empty if the model could not be read.
	Folder string              `json:"folder,omitempty"`
	Files  []v1alpha1.Artifact `json:"files,omitempty"`
	// Entry names the row in the resource's ledger, and Problem is [Incumbent.Problem].
	Entry   string `json:"entry,omitempty"`
	Problem string `json:"problem,omitempty"`
}
