package cli

import (
	"io"
	"os"
	"path/filepath"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
)

// OpenLog opens the file that --log names, unless it is an input or the solution's file. A dash is standard error.
func OpenLog(name string, stderr io.Writer, job *v1alpha1.SolveJob, solution string, moreModels ...string) (log io.Writer, done func() error, err error) {
	if name == "-" {
		return stderr, func() error { return nil }, nil
	}
	if filepath.Clean(name) == filepath.Clean(solution) || sameFile(name, solution) {
		return nil, nil, input.Errorf("--log and --solution both name %s", name)
	}
	if _, err := OpenDestination(name, append(SourceURIs(job.Sources()), moreModels...)...); err != nil {
		return nil, nil, err
	}
	file, err := os.Create(name)
	return file, file.Close, err
}
