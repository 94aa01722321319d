package main

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/espalier-ops/espalier/images/oci"
)

// wheel is the Python package with the program and its engines inside, in the format of PEP 427.
func (b *builder) wheel() (string, error) {
	_, bundle, err := engineFiles()
	if err != nil {
		return "", err
	}
	if err := b.replaceLinks(bundle); err != nil {
		return "", err
	}
	if _, err := b.addProgram(bundle, "bin", "solvercore", dynamic); err != nil {
		return "", err
	}
	files := oci.Tree{}
	files.Graft("espalier/_bundle", bundle)
	if err := addPythonSources(files); err != nil {
		return "", err
	}
	metadata, err := wheelMetadata(b.version)
	if err != nil {
		return "", err
	}
	tag := "py3-none-linux_" + map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	info := "espalier-" + b.version + ".dist-info/"
	files.Put(info+"METADATA", []byte(metadata))
	files.Put(info+"WHEEL", []byte("Wheel-Version: 1.0\nGenerator: espalier\nRoot-Is-Purelib: false\nTag: "+tag+"\n"))
	files.Put(info+"entry_points.txt", []byte("[console_scripts]\nsolvercore = espalier._program:main\n"))
	file := filepath.Join(b.out, "espalier-"+b.version+"-"+tag+".whl")
	return file, oci.WriteFile(file, func(w io.Writer) error { return writeWheel(w, files, info+"RECORD") })
}

func addPythonSources(files oci.Tree) error {
	return fs.WalkDir(os.DirFS("python"), "espalier", func(name string, _ fs.DirEntry, err error) error {
		if ending := path.Ext(name); err != nil || ending != ".py" && ending != ".typed" {
			return err
		}
		return files.Copy(name, filepath.Join("python", name))
	})
}

// wheelMetadata repeats what pyproject.toml tells pip about the package alone.
func wheelMetadata(version string) (string, error) {
	project, err := os.ReadFile("python/pyproject.toml")
	if err != nil {
		return "", err
	}
	fields := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^([a-z-]+) = "(.*)"$`).FindAllStringSubmatch(string(project), -1) {
		fields[match[1]] = match[2]
	}
	if fields["version"] != version {
		return "", fmt.Errorf("python/pyproject.toml has the version %s, and the chart %s", fields["version"], version)
	}
	return fmt.Sprintf("Metadata-Version: 2.1\nName: espalier\nVersion: %s\nSummary: %s\nRequires-Python: %s\n",
		version, fields["description"], fields["requires-python"]), nil
}

// replaceLinks turns each link among the libraries, which a wheel cannot hold, into an empty library that needs its target.
// A copy would be loaded beside the original.
func (b *builder) replaceLinks(tree oci.Tree) error {
	emptyLibrary := func(name string, more ...string) (string, error) {
		file := filepath.Join(b.scratch, name)
		flags := []string{"-shared", "-nostdlib", "-o", file, "-Wl,-soname," + name, "-x", "c", os.DevNull, "-x", "none"}
		_, err := output(exec.Command("cc", append(flags, more...)...))
		return file, err
	}
	for name, entry := range tree {
		if entry.Link == "" {
			continue
		}
		target, err := emptyLibrary(entry.Link)
		if err != nil {
			return err
		}
		stub, err := emptyLibrary(path.Base(name), "-Wl,--no-as-needed,-rpath,$ORIGIN", target)
		if err != nil {
			return err
		}
		if err := tree.Copy(name, stub); err != nil {
			return err
		}
	}
	return nil
}

// writeWheel ends the archive with the record of its files' digests.
func writeWheel(w io.Writer, files oci.Tree, record string) error {
	archive := zip.NewWriter(w)
	create := func(name string, mode fs.FileMode) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(mode)
		return archive.CreateHeader(header)
	}
	var lines [][]string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry := files[name]
		content, err := create(name, fs.FileMode(entry.Mode))
		if err != nil {
			return err
		}
		if _, err := content.Write(entry.Data); err != nil {
			return err
		}
		sum := sha256.Sum256(entry.Data)
		lines = append(lines, []string{name, "sha256=" + base64.RawURLEncoding.EncodeToString(sum[:]), strconv.Itoa(len(entry.Data))})
	}
	content, err := create(record, 0o644)
	if err != nil {
		return err
	}
	if err := csv.NewWriter(content).WriteAll(append(lines, []string{record, "", ""})); err != nil {
		return err
	}
	return archive.Close()
}
