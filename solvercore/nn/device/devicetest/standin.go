package devicetest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

// BuildStandIn compiles the stand-in for NVIDIA's driver into a folder. It returns the environment in which a new
// process loads it, and whether that is under the address sanitizer, which not every C compiler comes with,
// and which cannot share a process with the race detector.
func BuildStandIn(folder string) (env []string, sanitized bool, err error) {
	listed, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/espalier-ops/espalier/solvercore/nn/cuda").Output()
	if err != nil {
		return nil, false, fmt.Errorf("finding the kernels' source: %w", err)
	}
	source := strings.TrimSpace(string(listed))
	// Threads switch stacks by a jump, which neither the sanitizer's guards on the stack nor a shadow stack would survive.
	flags := []string{
		"-O1", "-g", "-shared", "-fPIC", "-fcf-protection=none", "-I", source,
		filepath.Join(source, "standin", "driver.c"), "-o", filepath.Join(folder, "libcuda.so.1"), "-lm", "-lpthread",
	}
	env = []string{"LD_LIBRARY_PATH=" + folder}

	found, err := exec.Command("cc", "-print-file-name=libasan.so").Output()
	if err != nil {
		return nil, false, fmt.Errorf("running the C compiler: %w", err)
	}
	library := strings.TrimSpace(string(found))
	build, _ := debug.ReadBuildInfo()
	sanitized = filepath.IsAbs(library) && !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	if sanitized {
		flags = append(flags, "-fsanitize=address", "--param=asan-stack=0")
		env = append(env, "LD_PRELOAD="+library, "ASAN_OPTIONS=detect_leaks=0")
	}
	if output, err := exec.Command("cc", flags...).CombinedOutput(); err != nil {
		return nil, false, errors.Join(err, errors.New(string(output)))
	}
	return append(os.Environ(), env...), sanitized, nil
}
