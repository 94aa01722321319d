// Package browsertest opens pages in a real browser, for tests.
package browsertest

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Document returns a file's document after Chromium has run it for two seconds of the page's time.
// The test fails if the page logs anything, and is skipped if there is no browser.
func Document(t *testing.T, file string) string {
	t.Helper()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("put chromium on the PATH to test the pages in a browser")
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + t.TempDir(), "--enable-logging=stderr", "--virtual-time-budget=2000", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it refuses to start as root without this
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), browser, append(args, "file://"+file)...)
	cmd.Stderr = &log
	document, err := cmd.Output()
	if err != nil {
		t.Fatalf("the browser failed: %v\n%s", err, &log)
	}
	for line := range strings.Lines(log.String()) {
		if strings.Contains(line, ":CONSOLE") {
			t.Error(line)
		}
	}
	return string(document)
}
