package milptest

import (
	"os/exec"
	"strings"
	"testing"
)

// Compile runs the C compiler on a source, and fails the test if it complains.
func Compile(t *testing.T, source string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "cc", append([]string{"-x", "c", "-"}, args...)...)
	cmd.Stdin = strings.NewReader(source)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
