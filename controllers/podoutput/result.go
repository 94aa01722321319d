package podoutput

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/wire"
)

// Exit is how a work container ended.
type Exit struct {
	*corev1.ContainerStateTerminated
	// ResultInLog says that the pod was asked to print its result's files, having no store.
	ResultInLog bool
}

// Result is what a pod left.
type Result struct {
	// Summary is nil if the pod left no sound one.
	Summary *wire.Summary
	// Files are those that came through the log.
	Files map[string][]byte
	// FilesError says why the files that the summary listed did not arrive.
	FilesError error
}

// NeedsLog reports whether the termination message leaves something out.
func (e Exit) NeedsLog() bool {
	summary := TerminationSummary(e.ContainerStateTerminated)
	return summary == nil || summary.Abridged || e.ResultInLog && summary.Artifacts != nil
}

// OnlyInLog reports whether a successful run's result exists nowhere but in the log.
func (e Exit) OnlyInLog() bool {
	summary := TerminationSummary(e.ContainerStateTerminated)
	return e.ResultInLog && e.ExitCode == wire.ExitDone && (summary == nil || summary.Artifacts != nil)
}

// Result combines the termination message with the end of the log, which may be empty.
func (e Exit) Result(log []byte) Result {
	summary := logSummary(log, e.ContainerStateTerminated)
	if summary == nil {
		summary = TerminationSummary(e.ContainerStateTerminated)
	}
	if summary == nil || summary.Artifacts == nil || !e.ResultInLog {
		return Result{Summary: summary}
	}
	files, err := wire.Assemble(log, summary.Artifacts.Files)
	if err != nil {
		summary.Artifacts = nil
	}
	return Result{Summary: summary, Files: files, FilesError: err}
}
