package oci

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Closure returns shared libraries of one folder and all that they need from it, each under the name by which it
// is asked for, and the files that they came from.
func Closure(libraries ...string) (tree Tree, sources []string, err error) {
	tree = Tree{}
	firstName := map[string]string{}
	var queue []string
	for _, library := range libraries {
		if _, err := os.Stat(library); err != nil {
			return nil, nil, err
		}
		queue = append(queue, filepath.Base(library))
	}
	for ; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if _, done := tree[name]; done {
			continue
		}
		source, err := filepath.EvalSymlinks(filepath.Join(filepath.Dir(libraries[0]), name))
		if errors.Is(err, fs.ErrNotExist) {
			continue // the system provides it
		} else if err != nil {
			return nil, nil, err
		}
		// One file may answer to several names, as OpenBLAS does for BLAS and LAPACK, and must load only once.
		if first, seen := firstName[source]; seen {
			tree[name] = Entry{Link: first}
			continue
		}
		firstName[source] = name
		sources = append(sources, source)
		if err := tree.Copy(name, source); err != nil {
			return nil, nil, err
		}
		needed, err := neededBy(source)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", source, err)
		}
		queue = append(queue, needed...)
	}
	return tree, sources, nil
}

func neededBy(file string) ([]string, error) {
	object, err := elf.Open(file)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	return object.ImportedLibraries()
}

var lddPath = regexp.MustCompile(`(?m)(?:=> |^\s*)(/.*) \(0x`)

// AddSystemLibraries adds the loader and the libraries that a program or library takes from this machine, at
// the paths where that loader looks. Libraries in the file's own folder are left to [Closure].
func (t Tree) AddSystemLibraries(file string) error {
	listing, err := exec.Command("ldd", file).CombinedOutput()
	if err != nil || strings.Contains(string(listing), "not found") {
		return fmt.Errorf("ldd cannot resolve the libraries of %s:\n%s", file, listing)
	}
	for _, match := range lddPath.FindAllStringSubmatch(string(listing), -1) {
		if library := filepath.Clean(match[1]); filepath.Dir(library) != filepath.Dir(file) {
			if err := t.Copy(library, library); err != nil {
				return err
			}
		}
	}
	return nil
}
