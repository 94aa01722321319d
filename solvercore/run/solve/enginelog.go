package solve

import (
	"bytes"
	"io"
)

// LogFile holds the engines' logs, if the spec asks for them.
const LogFile = "engine.log"

const maxLogBytes = 4 << 20

// keptLog holds the beginning of a log.
type keptLog struct {
	text bytes.Buffer
	full bool
}

func (l *keptLog) Write(line []byte) (int, error) {
	switch {
	case l.full:
	case l.text.Len()+len(line) > maxLogBytes:
		l.full = true
		l.text.WriteString("(the rest was not kept)\n")
	default:
		l.text.Write(line)
	}
	return len(line), nil
}

// keepLog makes the request's log go into the returned one too.
func keepLog(r *request) *keptLog {
	kept := &keptLog{}
	if r.engineLog == nil {
		r.engineLog = kept
	} else {
		r.engineLog = io.MultiWriter(kept, r.engineLog)
	}
	return kept
}
