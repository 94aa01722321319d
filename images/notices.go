package main

import (
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/images/oci"
)

const noticeFolder = "licenses"

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|notice|copying|patents)([-._](md|txt|mit|bsd|apache.*))?$`)

// addGoNotices adds our own licence, Go's, and those of the modules linked into a program.
func addGoNotices(tree oci.Tree, program string) error {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return err
	}
	args := []string{"list", "-m", "-f", "{{.Path}} {{.Dir}}", info.Main.Path}
	for _, module := range info.Deps {
		args = append(args, module.Path)
	}
	modules, err := output(exec.Command("go", args...))
	if err != nil {
		return err
	}
	goRoot, err := output(exec.Command("go", "env", "GOROOT"))
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(modules+"\nstd "+goRoot, "\n") {
		module, folder, _ := strings.Cut(line, " ")
		entries, err := os.ReadDir(folder)
		if err != nil {
			return fmt.Errorf("module %s: %w", module, err)
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
				continue
			}
			if err := tree.Copy(path.Join(noticeFolder, "go", module, entry.Name()), filepath.Join(folder, entry.Name())); err != nil {
				return err
			}
		}
	}
	if path.Base(info.Path) == "solvercore" { // its reports embed a chart library
		if err := tree.Copy(path.Join(noticeFolder, "uplot", "LICENSE"), "solvercore/report/assets/uplot/LICENSE"); err != nil {
			return err
		}
	}
	return tree.Copy("LICENSE", "LICENSE")
}

// condaPackage is a record in a prefix's conda-meta folder.
type condaPackage struct {
	Name, Version, Build, License string
	Files                         []string
	// Unpacked is the package's folder in the installer's cache, which holds its licence texts.
	Unpacked string `json:"extracted_package_dir"`
}

// addCondaNotices adds the notices of the packages in a prefix that own any of the files.
func addCondaNotices(tree oci.Tree, prefix string, files []string) error {
	records, err := filepath.Glob(filepath.Join(prefix, "conda-meta", "*.json"))
	if err != nil {
		return err
	}
	shipped := func(file string) bool { return slices.Contains(files, filepath.Join(prefix, file)) }
	for _, record := range records {
		text, err := os.ReadFile(record)
		if err != nil {
			return err
		}
		var pkg condaPackage
		if err := json.Unmarshal(text, &pkg); err != nil {
			return fmt.Errorf("%s: %w", record, err)
		}
		if !slices.ContainsFunc(pkg.Files, shipped) {
			continue
		}
		if _, err := os.Stat(pkg.Unpacked); err != nil {
			return fmt.Errorf("the licence of %s has left the package cache; remove %s to install it again: %w", pkg.Name, prefix, err)
		}
		folder := path.Join(noticeFolder, "conda-forge", pkg.Name)
		tree.Put(folder+"/README", fmt.Appendf(nil,
			"%s %s, build %s, from conda-forge, whose recipe for that build names the source code.\nLicence: %s\n",
			pkg.Name, pkg.Version, pkg.Build, pkg.License))
		if err := addFolders(tree, folder, filepath.Join(pkg.Unpacked, "info", "licenses"), filepath.Join(pkg.Unpacked, "share", "licenses")); err != nil {
			return err
		}
	}
	return nil
}

// addLibcNotice adds the notices of this machine's C library, from where Debian and Fedora keep them.
func addLibcNotice(tree oci.Tree) error {
	version, err := output(exec.Command("ldd", "--version"))
	if err != nil {
		return err
	}
	version, _, _ = strings.Cut(version, "\n")
	folder := path.Join(noticeFolder, "glibc")
	tree.Put(folder+"/README", fmt.Appendf(nil, "The GNU C library of the machine that built this image: %s\nLicence: LGPL-2.1-or-later\n", version))
	return addFolders(tree, folder, "/usr/share/doc/libc6/copyright", "/usr/share/common-licenses/LGPL-2.1", "/usr/share/licenses/glibc")
}

// addFolders copies into a folder of the tree each of the sources that exists, be it a folder or a file.
func addFolders(tree oci.Tree, folder string, sources ...string) error {
	for _, source := range sources {
		if _, err := os.Stat(source); err != nil {
			continue
		}
		err := filepath.WalkDir(source, func(file string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return tree.Copy(path.Join(folder, strings.TrimPrefix(file, filepath.Dir(source))), file)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
