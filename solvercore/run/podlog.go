package run

import (
	"crypto/sha256"
	"fmt"
	"io"
	"sync"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
)

// incumbentEvery is the most lines that may follow an incumbent before it is printed again. The manager reads only a log's tail.
const incumbentEvery = 2000

// podLog prints a work pod's lines, for the manager and for a person. A lost line must not end a run, so only
// the result's own files report an error.
type podLog struct {
	out io.Writer

	mutex     sync.Mutex
	incumbent []byte
	// lines counts those since the incumbent.
	lines int
}

// say prints a line that is for a person alone.
func (l *podLog) say(text string) { l.print(wire.Line{Text: text}) }

func (l *podLog) print(line wire.Line) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.lines++; l.lines > incumbentEvery && l.incumbent != nil {
		l.printIncumbent()
	}
	_ = wire.WriteLine(l.out, line)
}

func (l *podLog) sendIncumbent(incumbent []byte) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(incumbent) <= wire.MaxResultInLogBytes {
		l.incumbent = incumbent
		l.printIncumbent()
	}
}

func (l *podLog) printIncumbent() {
	l.lines = 0
	file := v1alpha1.Artifact{Name: wire.IncumbentFile, SHA256: fmt.Sprintf("%x", sha256.Sum256(l.incumbent)), Bytes: int64(len(l.incumbent))}
	_ = wire.WriteChunks(l.out, file.Name, l.incumbent)
	_ = wire.WriteLine(l.out, wire.Line{Text: "sent the best so far to the manager", Incumbent: &file})
}
