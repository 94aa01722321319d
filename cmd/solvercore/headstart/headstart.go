// Package headstart shortens a small solve, most of which is the start of the process. It works by being imported.
//
// Go initialises a package as soon as its imports are ready. This one has few, so it runs before the clouds' clients and the
// other large packages, whose initialisation takes about as long as loading an engine does.
package headstart

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/milp/scip/libscip"
)

func init() {
	postponeFirstCollection()
	if needsSCIP(os.Args[1:]) {
		libscip.Location.Preload()
	}
}

// needsSCIP guesses before the flags are parsed. A wrong guess costs only time.
func needsSCIP(args []string) bool {
	namesAnother := func(arg string) bool { return strings.HasSuffix(arg, "highs") || strings.HasSuffix(arg, "jobshop") }
	return (slices.Index(args, "solve") == 0 || slices.Contains(args, "-AMPL")) && !slices.ContainsFunc(args, namesAnother)
}

// postponeFirstCollection lets the heap reach 32 MB, not 4, before the usual pace begins. A small solve then needs no collection.
func postponeFirstCollection() {
	const percent = 800
	usual := debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*byte), func(usual int) { debug.SetGCPercent(usual) }, usual)
}
