package binding

import (
	"os"
	"path/filepath"
)

// Location says where to look for a shared library.
type Location struct {
	// File is the library's name, and Versioned are the names that distributions ship without a development package.
	File      string
	Versioned []string
	// Env names a variable that, when set, is the only place to look.
	Env string
}

// Places lists where to look, best first. A bare name is left to the system's loader.
func (l Location) Places() []string {
	if path := os.Getenv(l.Env); path != "" {
		return []string{path}
	}
	var places []string
	if executable, err := os.Executable(); err == nil {
		places = append(places, filepath.Join(filepath.Dir(executable), "..", "lib", l.File))
	}
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		places = append(places, filepath.Join(prefix, "lib", l.File))
	}
	return append(append(places, l.File), l.Versioned...)
}
