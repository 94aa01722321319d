//go:build cgo

package scip

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

func TestDeclarationsMatchSCIPsHeaders(t *testing.T) {
	headers := filepath.Join(filepath.Dir(os.Getenv(LibraryEnv)), "..", "include")
	if _, err := os.Stat(filepath.Join(headers, "scip", "scip.h")); err != nil {
		t.Skipf("set %s to a library with its headers beside it", LibraryEnv)
	}
	milptest.Compile(t, `
#include <scip/scip.h>
#include <scip/scipdefplugins.h>
#include "declarations.h"
#define SAME_VALUE(name, value) _Static_assert(SCIP_##name == value, #name);
ESP_CONSTANTS(SAME_VALUE)
#define SAME_TYPE(result, name, parameters) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(&SCIP##name), result(*) parameters), #name);
ESP_FUNCTIONS(SAME_TYPE)
_Static_assert(SCIP_DEFAULT_INFINITY == ESP_INFINITY, "infinity");
`, "-fsyntax-only", "-I.", "-I"+headers)
}

func TestGoAndCAgreeOnLayouts(t *testing.T) {
	for _, pair := range mirrored {
		ours, theirs := pair[0], pair[1]
		if ours.Size() != theirs.Size() {
			t.Errorf("%v has %d bytes in Go and %d in C", ours, ours.Size(), theirs.Size())
		}
		for field := range ours.Fields() {
			if twin, _ := theirs.FieldByName(field.Name); twin.Type == nil || twin.Offset != field.Offset || twin.Type.Kind() != field.Type.Kind() {
				t.Errorf("%v.%s differs in C", ours, field.Name)
			}
		}
	}
}

func TestUnusableLibraryGetsOneClearMessage(t *testing.T) {
	folder := t.TempDir()
	stub := func(name, major string) string {
		path := filepath.Join(folder, name)
		milptest.Compile(t, "int SCIP"+major+"; int SCIPminorVersion(void) { return 2; } int SCIPtechVersion(void) { return 4; }", "-shared", "-fPIC", "-o", path)
		return path
	}
	text := filepath.Join(folder, "text.so")
	if err := os.WriteFile(text, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		filepath.Join(folder, "absent.so"): "found no library at",
		text:                               "does not load",
		stub("other.so", "other"):          "is not SCIP",
		stub("old.so", "majorVersion(void) { return 9; }"):   "is SCIP 9.2.4, and only SCIP 10 is supported",
		stub("part.so", "majorVersion(void) { return 10; }"): "is SCIP 10.2.4, but it lacks SCIP",
	} {
		t.Setenv(LibraryEnv, path)
		_, err := library.Load()
		for _, part := range []string{path, want, "install SCIP 10"} {
			if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %v, want one line with %q", err, part)
			}
		}
	}
}

func TestSearchOrder(t *testing.T) {
	t.Setenv(LibraryEnv, "")
	t.Setenv("CONDA_PREFIX", "/conda")
	executable, _ := os.Executable()
	executable, _ = filepath.EvalSymlinks(executable)
	want := []string{filepath.Join(executable, "../../lib/libscip.so"), "/conda/lib/libscip.so", "libscip.so"}
	if got := library.Places(); !slices.Equal(got[:3], want) {
		t.Errorf("got %q, want %q first", got, want)
	}
}
