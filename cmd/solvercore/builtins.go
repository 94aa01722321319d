package main

import (
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run"
	"github.com/espalier-ops/espalier/solvercore/tethernet"
	"github.com/espalier-ops/espalier/solvercore/tethernet/view"
)

// builtins lists the evaluators that a spec can name, and the views of their files.
func builtins() run.Builtins {
	return run.Builtins{
		Evaluators: append(evaluate.TestProblems(), tethernet.Builtin()),
		Views:      []report.View{view.Capture()},
	}
}
