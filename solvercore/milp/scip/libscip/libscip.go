// Package libscip says where SCIP's library may be. It imports next to nothing, so a program can begin to load that
// library before its other packages are initialised.
package libscip

import "github.com/espalier-ops/espalier/solvercore/milp/internal/binding"

// Env names the variable that, when set, is the only place where the library is looked for.
const Env = "ESPALIER_LIBSCIP"

// Location lists the library's names.
var Location = binding.Location{File: "libscip.so", Versioned: []string{"libscip.so.10.1", "libscip.so.10.0"}, Env: Env}
