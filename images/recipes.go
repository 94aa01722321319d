package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/espalier-ops/espalier/images/oci"
)

// home is where our files live in an image. The tarball has the same layout.
const home = "/espalier"

// user is numeric, so that the kubelet can tell that it is not root.
const user = "65532:65532"

type linking string

// The values of CGO_ENABLED.
const (
	static  linking = "0"
	dynamic linking = "1"
)

type builder struct {
	out, scratch        string
	repository, version string
}

func (b *builder) managerImage() (string, error) {
	files := oci.Tree{}
	if _, err := b.addProgram(files, "bin", "manager", static); err != nil {
		return "", err
	}
	return b.writeImage("manager", baseLayer(), files)
}

func (b *builder) gpuAgentImage() (string, error) {
	files := oci.Tree{}
	program, err := b.addProgram(files, "bin", "gpu-agent", dynamic)
	if err != nil {
		return "", err
	}
	base, err := dynamicBaseLayer(program)
	if err != nil {
		return "", err
	}
	if err := addDriverNeeds(base); err != nil {
		return "", err
	}
	return b.writeImage("gpu-agent", base, files)
}

// addDriverNeeds adds the parts of the C library that NVML and CUDA's driver need. NVIDIA's runtime brings only those two.
func addDriverNeeds(base oci.Tree) error {
	for _, part := range []string{"libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"} {
		library, err := output(exec.Command("cc", "-print-file-name="+part))
		if err != nil {
			return err
		}
		if err := base.Copy("/usr/lib64/"+part, library); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) solvercoreImage() (string, error) {
	prefix, engines, err := engineFiles()
	if err != nil {
		return "", err
	}
	programs := oci.Tree{}
	program, err := b.addProgram(programs, "bin", "solvercore", dynamic)
	if err != nil {
		return "", err
	}
	// An init container copies this one into a user's image, whose C library we cannot know.
	if _, err := b.addProgram(programs, "static", "solvercore", static); err != nil {
		return "", err
	}
	base, err := dynamicBaseLayer(append(engineLibraries(prefix), program)...)
	if err != nil {
		return "", err
	}
	if err := addDriverNeeds(base); err != nil {
		return "", err
	}
	if err := base.Copy("/etc/ssl/certs/ca-certificates.crt", filepath.Join(prefix, certificates)); err != nil {
		return "", err
	}
	if err := addCondaNotices(engines, prefix, []string{filepath.Join(prefix, certificates)}); err != nil {
		return "", err
	}
	return b.writeImage("solvercore", base, engines, programs)
}

// tarball leaves the C library to the machine that unpacks it.
func (b *builder) tarball() (string, error) {
	_, files, err := engineFiles()
	if err != nil {
		return "", err
	}
	if _, err := b.addProgram(files, "bin", "solvercore", dynamic); err != nil {
		return "", err
	}
	if _, err := b.addProgram(files, "bin", "kubectl-espalier", static); err != nil {
		return "", err
	}
	name := fmt.Sprintf("espalier-%s-linux-%s", b.version, runtime.GOARCH)
	archive := oci.Tree{}
	archive.Graft(name, files)
	file := filepath.Join(b.out, name+".tar.gz")
	return file, oci.WriteFile(file, archive.WriteTarGzip)
}

// addProgram compiles a command into a folder of the tree, adds its notices, and returns its path on disk.
func (b *builder) addProgram(tree oci.Tree, folder, command string, link linking) (string, error) {
	program := filepath.Join(b.scratch, folder, command)
	build := exec.Command("go", "build", "-ldflags=-s -w -X main.version="+b.version, "-o", program, "./cmd/"+command)
	build.Env = append(os.Environ(), "CGO_ENABLED="+string(link))
	if printed, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", build, err, printed)
	}
	if err := tree.Copy(folder+"/"+command, program); err != nil {
		return "", err
	}
	return program, addGoNotices(tree, program)
}

// writeImage stacks the layers, each placed in home, on the base. The image runs bin/command.
func (b *builder) writeImage(command string, base oci.Tree, layers ...oci.Tree) (string, error) {
	image := oci.Image{
		Name:   fmt.Sprintf("%s/%s:%s", b.repository, command, b.version),
		Layers: []oci.Tree{base},
		Config: v1.Config{
			User:       user,
			Entrypoint: []string{home + "/bin/" + command},
			Env:        []string{"PATH=" + home + "/bin"},
			Labels: map[string]string{
				"org.opencontainers.image.title":   command,
				"org.opencontainers.image.version": b.version,
			},
		},
	}
	for _, files := range layers {
		layer := oci.Tree{}
		layer.Graft(home, files)
		image.Layers = append(image.Layers, layer)
	}
	file := filepath.Join(b.out, command+".oci.tar")
	return file, oci.WriteFile(file, image.WriteArchive)
}

func baseLayer() oci.Tree {
	base := oci.Tree{"/tmp": {Folder: true, Mode: 0o1777}}
	base.Put("/etc/passwd", []byte("espalier:x:"+user+"::/tmp:/sbin/nologin\n"))
	return base
}

// dynamicBaseLayer adds this machine's loader and C library, as far as the given files need them.
func dynamicBaseLayer(files ...string) (oci.Tree, error) {
	base, notices := baseLayer(), oci.Tree{}
	for _, file := range files {
		if err := base.AddSystemLibraries(file); err != nil {
			return nil, err
		}
	}
	if err := addLibcNotice(notices); err != nil {
		return nil, err
	}
	base.Graft(home, notices)
	return base, nil
}

// certificates is the bundle of authorities within a conda prefix.
const certificates = "ssl/cacert.pem"

func engineLibraries(prefix string) []string {
	return []string{filepath.Join(prefix, "lib", "libscip.so"), filepath.Join(prefix, "lib", "libhighs.so")}
}

// engineFiles returns the pinned engines' prefix, and a tree of their libraries and their notices.
func engineFiles() (prefix string, files oci.Tree, err error) {
	if prefix, err = output(exec.Command("hack/tools.sh", "engines")); err != nil {
		return "", nil, err
	}
	if prefix, err = filepath.EvalSymlinks(prefix); err != nil {
		return "", nil, err
	}
	libraries, sources, err := oci.Closure(engineLibraries(prefix)...)
	if err != nil {
		return "", nil, err
	}
	files = oci.Tree{}
	files.Graft("lib", libraries)
	return prefix, files, addCondaNotices(files, prefix, sources)
}

// output runs a command, passes its complaints on, and returns what it printed.
func output(cmd *exec.Cmd) (string, error) {
	cmd.Stderr = os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(text)), nil
}
