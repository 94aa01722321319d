package wire

import (
	"crypto/sha256"
	"fmt"
)

// LastIncumbent returns the last whole [IncumbentFile] in a log, or nil.
func LastIncumbent(log []byte) []byte {
	var last, received []byte
	for line := range Lines(log) {
		switch chunk := line.Chunk; {
		case chunk != nil && chunk.File == IncumbentFile && chunk.Offset == 0:
			received = chunk.Data
		case chunk != nil && chunk.File == IncumbentFile:
			received = append(received, chunk.Data...)
		case line.Incumbent != nil && len(received) <= MaxResultInLogBytes && fmt.Sprintf("%x", sha256.Sum256(received)) == line.Incumbent.SHA256:
			last = received
		}
	}
	return last
}
