//go:build cgo && linux && amd64

package device_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/nn/device/devicetest"
)

// standIn is set in the process that has the driver's stand-in, to "sanitized" or "plain".
const standIn = "ESPALIER_TEST_STANDIN"

// TestMain runs the tests in a second process, since the sanitizer must be loaded before the program is.
func TestMain(m *testing.M) {
	if os.Getenv(standIn) != "" {
		os.Exit(m.Run())
	}
	var exit *exec.ExitError
	if err := runWithStandIn(); errors.As(err, &exit) && exit.ExitCode() > 0 {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func runWithStandIn() error {
	folder, err := os.MkdirTemp("", "standin-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	env, sanitized, err := devicetest.BuildStandIn(folder)
	if err != nil {
		return fmt.Errorf("building the stand-in: %s", err.Error())
	}
	mode := "plain"
	if sanitized {
		mode = "sanitized"
	}
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env = append(env, standIn+"="+mode)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}
