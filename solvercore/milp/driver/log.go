package driver

import (
	"fmt"
	"io"
	"strings"
	"sync"
)

// engineLog joins the logs of a solve's searches, line by line.
type engineLog struct {
	mu sync.Mutex
	to io.Writer
}

// writer returns a function for one run's text, which may come in any pieces. It puts the label before each line.
func (l *engineLog) writer(label string) func(text string) {
	var pending string
	return func(text string) {
		l.mu.Lock()
		defer l.mu.Unlock()
		pending += text
		complete := strings.LastIndexByte(pending, '\n') + 1
		for line := range strings.Lines(pending[:complete]) {
			fmt.Fprint(l.to, label, line)
		}
		pending = pending[complete:]
	}
}
