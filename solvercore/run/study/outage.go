package study

import (
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
)

// unavailable ends a run that an outage has stopped. It is not complete, and a cluster tries it again.
func unavailable(err error) kind.Verdict {
	return kind.Verdict{
		ExitCode: wire.ExitRetry, Reason: string(optimize.EvaluatorUnavailable),
		Message: clipMiddle(err.Error(), statusErrorBytes*3/4) + "; run it again to resume",
	}
}

// waitingFor words an outage as the end of a line of progress.
func waitingFor(outage string) string {
	const maxBytes = 100
	if outage == "" {
		return ""
	}
	return "; retrying after: " + clipMiddle(outage, maxBytes)
}

// clipMiddle keeps both ends of an error, since a traceback has its cause last.
func clipMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return wire.Clip(wire.Clip(text, limit/4)+text[len(text)-limit*3/4:], limit)
}
