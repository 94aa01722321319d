package wire

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// MaxMessageBytes caps a message in a status.
const MaxMessageBytes = 1024

// Further caps on what a summary may put in a status.
const (
	maxNotes     = 8
	maxNoteBytes = 300
	// maxTerminationBytes is under the kubelet's 4,096, which shrinks when a pod has many containers.
	maxTerminationBytes = 3000
)

// ReasonInputMissing goes with [ExitBadInput] when a source names no file, or an empty folder. The file may yet come.
const ReasonInputMissing = "InputMissing"

// Summary is how an attempt ended.
type Summary struct {
	ExitCode int `json:"exitCode"`
	// EmptyClaims are those of [Task.WritableClaims] that hold nothing and are closed to the pod.
	EmptyClaims []string `json:"emptyClaims,omitempty"`
	// Reason is one word in CamelCase, for conditions and events.
	Reason      string              `json:"reason"`
	Message     string              `json:"message,omitempty"`
	InputDigest string              `json:"inputDigest,omitempty"`
	Artifacts   *v1alpha1.Artifacts `json:"artifacts,omitempty"`
	Notes       []string            `json:"notes,omitempty"`
	// Report is the kind's own part of the status; see [v1alpha1.Resource.Report].
	Report json.RawMessage `json:"report,omitempty"`
	// Unchanged says that a stored result answered the inputs, so the attempt did no work.
	Unchanged bool `json:"unchanged,omitempty"`
	// PolicyMissing says that the policy of the policyRef was gone, so the attempt used none.
	PolicyMissing bool `json:"policyMissing,omitempty"`
	// Answer is the message of an attempt that had an answer and could not store it.
	Answer string `json:"-"`
	// Abridged says that the notes and the report did not fit here. The log has them.
	Abridged bool `json:"abridged,omitempty"`
}

// Apply writes the summary into the resource's status.
func (s *Summary) Apply(resource v1alpha1.Resource) error {
	state := v1alpha1.StateFailed
	switch s.ExitCode {
	case ExitDone:
		state = v1alpha1.StateSucceeded
	case ExitInterrupted:
		state = v1alpha1.StatePending
	}
	v1alpha1.SetState(resource, state, s.Reason, Clip(s.Message, MaxMessageBytes))
	status := resource.RunStatus()
	status.InputDigest, status.Artifacts, status.Notes = s.InputDigest, s.Artifacts, nil
	for _, note := range s.Notes[:min(len(s.Notes), maxNotes)] {
		status.Notes = append(status.Notes, Clip(note, maxNoteBytes))
	}
	if s.Report == nil {
		return nil
	}
	return SetReport(resource, s.Report)
}

// TerminationMessage encodes as much of the summary as the kubelet will keep.
func (s Summary) TerminationMessage() ([]byte, error) {
	s.Message = Clip(s.Message, MaxMessageBytes)
	if whole, err := json.Marshal(s); err != nil || len(whole) <= maxTerminationBytes {
		return whole, err
	}
	s.Notes, s.Report, s.Abridged = nil, nil, true
	return json.Marshal(s)
}

// SetReport replaces the kind's own part of the status. Bad JSON leaves it as it was.
func SetReport(resource v1alpha1.Resource, report json.RawMessage) error {
	target := reflect.ValueOf(resource.Report()).Elem()
	fresh := reflect.New(target.Type())
	if err := json.Unmarshal(report, fresh.Interface()); err != nil {
		return err
	}
	target.Set(fresh.Elem())
	return nil
}

// Clip shortens text to at most limit bytes of valid UTF-8.
func Clip(text string, limit int) string {
	const ellipsis = "..."
	if len(text) > limit {
		text = text[:limit-len(ellipsis)] + ellipsis
	}
	return strings.ToValidUTF8(text, "")
}
