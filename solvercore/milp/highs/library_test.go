//go:build cgo

package highs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

func TestDeclarationsMatchHiGHSsHeader(t *testing.T) {
	headers := filepath.Join(filepath.Dir(os.Getenv(LibraryEnv)), "..", "include", "highs")
	if _, err := os.Stat(headers); err != nil {
		t.Skipf("set %s to a library with its headers beside it", LibraryEnv)
	}
	// HiGHS's constants are variables, so the compiler must optimise to compare them.
	milptest.Compile(t, `
#include <stddef.h>
#include <interfaces/highs_c_api.h>
#include "declarations.h"
#define SAME_TYPE(result, name, parameters) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(&Highs_##name), result(*) parameters), #name);
ESP_HIGHS_FUNCTIONS(SAME_TYPE)
#define SAME_PLACE(field) _Static_assert(offsetof(HighsCallbackDataIn, field) == offsetof(Reply, field), #field);
SAME_PLACE(user_interrupt)
SAME_PLACE(user_has_solution)
#define SAME_VALUE(name, value) \
  void name##_differs(void); \
  if (kHighs##name != value) name##_differs();
int main(void) { ESP_HIGHS_CONSTANTS(SAME_VALUE) }
`, "-O2", "-I.", "-I"+headers, "-o", filepath.Join(t.TempDir(), "same"))
}
