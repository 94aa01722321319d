// Package podoutput reads what a work pod says. A pod may run a user's program, so all of it is
// checked, capped and stripped of credentials before it can reach a status.
package podoutput

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/kinds"
	"github.com/espalier-ops/espalier/internal/redact"
)

// Caps on what a pod can put in a status.
const (
	maxArtifactFiles = 16
	maxClaims        = 64
	maxURIBytes      = 2048
)

var (
	reasonPattern   = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,39}$`)
	digestPattern   = regexp.MustCompile(`^[0-9a-f]{64}$`)
	fileNamePattern = regexp.MustCompile(`^[-_a-zA-Z0-9][-._a-zA-Z0-9]{0,63}$`)
)

// SafeMessage is fit for a status, an event and a terminal.
func SafeMessage(text string) string {
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, redact.Addresses(text))
	return wire.Clip(printable, wire.MaxMessageBytes)
}

// TerminationSummary is nil unless the container left a sound summary.
func TerminationSummary(exit *corev1.ContainerStateTerminated) *wire.Summary {
	var summary wire.Summary
	if json.Unmarshal([]byte(exit.Message), &summary) != nil {
		return nil
	}
	return vet(&summary, exit)
}

// logSummary is nil unless the log's last summary is sound.
func logSummary(log []byte, exit *corev1.ContainerStateTerminated) *wire.Summary {
	var last *wire.Summary
	for line := range wire.Lines(log) {
		if line.Summary != nil {
			last = line.Summary
		}
	}
	if last == nil {
		return nil
	}
	return vet(last, exit)
}

func vet(summary *wire.Summary, exit *corev1.ContainerStateTerminated) *wire.Summary {
	sound := summary.ExitCode == int(exit.ExitCode) &&
		reasonPattern.MatchString(summary.Reason) &&
		(summary.InputDigest == "" || digestPattern.MatchString(summary.InputDigest)) &&
		(summary.Artifacts == nil || soundArtifacts(summary.Artifacts)) &&
		len(summary.EmptyClaims) <= maxClaims && !slices.ContainsFunc(summary.EmptyClaims, invalidName)
	if !sound {
		return nil
	}
	summary.Message = SafeMessage(summary.Message)
	for i, note := range summary.Notes {
		summary.Notes[i] = SafeMessage(note)
	}
	return summary
}

func invalidName(name string) bool { return len(validation.IsDNS1123Subdomain(name)) > 0 }

func soundArtifacts(artifacts *v1alpha1.Artifacts) bool {
	unsound := func(file v1alpha1.Artifact) bool {
		return !fileNamePattern.MatchString(file.Name) || !digestPattern.MatchString(file.SHA256)
	}
	return artifacts.ConfigMap == "" && len(artifacts.URI) <= maxURIBytes && len(artifacts.Files) <= maxArtifactFiles &&
		!slices.ContainsFunc(artifacts.Files, unsound)
}

// ApplyProgress puts the last figures of a log in the status, if they are fit for it.
func ApplyProgress(r v1alpha1.Resource, log []byte) {
	var latest []byte
	for line := range wire.Lines(log) {
		if line.Progress != nil {
			latest = line.Progress
		}
	}
	if latest != nil {
		ApplyReport(r, latest)
	}
}

// ApplyReport puts the pod's figures in the status, and reports whether they were fit for it.
// They can quote an evaluator's errors, so they are redacted like a message.
func ApplyReport(r v1alpha1.Resource, report json.RawMessage) bool {
	if len(report) > kinds.Of(r).MaxReportBytes {
		return false
	}
	// Numbers are read as the API server reads them, or a stored 1.0 would never equal the pod's and be written for ever.
	var fields any
	if utiljson.Unmarshal(report, &fields) != nil {
		return false
	}
	redacted, err := json.Marshal(redactValues(fields))
	return err == nil && wire.SetReport(r, redacted) == nil
}

func redactValues(value any) any {
	switch value := value.(type) {
	case string:
		return redact.Addresses(value)
	case []any:
		for i := range value {
			value[i] = redactValues(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = redactValues(value[key])
		}
	}
	return value
}
