package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// MaxLineBytes is the longest line that counts. It also caps what a pod can put in a status.
const MaxLineBytes = 64 << 10

// textWidth keeps the manager's part of the lines in a column of its own.
const textWidth = 100

var linePrefix = fmt.Appendf(nil, "espalier/v%d ", Version)

// Line is one message in a work pod's log. At most one field beside Text is set.
type Line struct {
	// Text is for a person. It stands first, and a tab parts it from the rest. [Lines] does not return it.
	Text string `json:"-"`
	// Progress is the kind's whole report so far, so only the last one matters.
	Progress json.RawMessage `json:"progress,omitempty"`
	Chunk    *Chunk          `json:"chunk,omitempty"`
	// Incumbent follows the chunks of an [IncumbentFile]. Each one replaces the last.
	Incumbent *v1alpha1.Artifact `json:"incumbent,omitempty"`
	// Summary is the pod's last line.
	Summary *Summary `json:"summary,omitempty"`
}

// WriteLine prints the line with a single write.
func WriteLine(w io.Writer, line Line) error {
	body, err := json.Marshal(line)
	if err != nil {
		return err
	}
	text := Clip(strings.Join(strings.Fields(line.Text), " "), MaxMessageBytes)
	if string(body) == "{}" {
		_, err = fmt.Fprintf(w, "%s\t\n", text)
	} else {
		_, err = fmt.Fprintf(w, "%-*s\t%s%s\n", textWidth, text, linePrefix, body)
	}
	return err
}

// Lines yields the messages in a log, and passes over whatever else is there.
func Lines(log []byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for text := range bytes.Lines(log) {
			message := text[bytes.IndexByte(text, '\t')+1:] // the first release printed no text
			body, ours := bytes.CutPrefix(message, linePrefix)
			var line Line
			if ours && len(text) <= MaxLineBytes && json.Unmarshal(body, &line) == nil && !yield(line) {
				return
			}
		}
	}
}
