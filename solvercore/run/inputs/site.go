package inputs

import (
	"os"
	"path/filepath"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// Site says what the names in a spec stand for, which differs between a laptop and a pod.
type Site struct {
	// BaseDir is where relative paths start. The default is the working folder.
	BaseDir string
	// ClaimRoot has a folder for each mounted claim. If it is empty, pvc:// addresses are refused.
	ClaimRoot string
	// ConfigMaps may be nil.
	ConfigMaps ConfigMaps
}

// Locate turns a URI of the spec into one that the store understands. Field is its place in the spec, for errors.
func (s Site) Locate(field, uri string) (string, error) {
	if claim, inside, ok := wire.SplitClaim(uri); ok {
		if s.ClaimRoot == "" {
			return "", input.Errorf("%s: %s names a claim, which only a cluster can mount; use a path here", field, uri)
		}
		return filepath.Join(s.ClaimRoot, claim, inside), nil
	}
	if store.IsPath(uri) && !filepath.IsAbs(uri) {
		return filepath.Join(s.BaseDir, uri), nil
	}
	return uri, nil
}

// ConfigMaps returns a ConfigMap's entries by key.
type ConfigMaps func(name string) (map[string][]byte, error)

// MountedConfigMaps reads the ConfigMaps that the kubelet has mounted, each in a folder within root.
func MountedConfigMaps(root string) ConfigMaps {
	return func(name string) (map[string][]byte, error) {
		// The kubelet swaps this link when the ConfigMap changes, so one reading of it is one version.
		folder, err := filepath.EvalSymlinks(filepath.Join(root, name, "..data"))
		if err != nil {
			return nil, err
		}
		keys, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		entries := map[string][]byte{}
		for _, key := range keys {
			entries[key.Name()], err = os.ReadFile(filepath.Join(folder, key.Name()))
			if err != nil {
				return nil, err
			}
		}
		return entries, nil
	}
}
