package wire

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

const (
	// MaxResultInLogBytes is the most that a result's files may hold together when they go to a ConfigMap, whose limit is 1 MiB.
	MaxResultInLogBytes = 1000 << 10
	// chunkBytes keeps a line under the 16 KiB at which container runtimes split one.
	chunkBytes = 9 << 10
)

// Chunk is a piece of one of a result's files. The summary holds each file's checksum.
type Chunk struct {
	File   string `json:"file"`
	Offset int    `json:"offset"`
	Data   []byte `json:"data"`
}

// WriteChunks prints a file as log lines.
func WriteChunks(w io.Writer, name string, data []byte) error {
	offset := 0
	for piece := range slices.Chunk(data, chunkBytes) {
		if err := WriteLine(w, Line{Text: "sending " + name + " to the manager", Chunk: &Chunk{File: name, Offset: offset, Data: piece}}); err != nil {
			return err
		}
		offset += len(piece)
	}
	return nil
}

// Assemble rebuilds the listed files from a log, and checks each against its digest.
func Assemble(log []byte, files []v1alpha1.Artifact) (map[string][]byte, error) {
	received := map[string][]byte{}
	for line := range Lines(log) {
		if chunk := line.Chunk; chunk != nil && chunk.Offset == len(received[chunk.File]) {
			received[chunk.File] = append(received[chunk.File], chunk.Data...)
		}
	}
	contents, total := map[string][]byte{}, 0
	for _, file := range files {
		data := received[file.Name]
		if fmt.Sprintf("%x", sha256.Sum256(data)) != file.SHA256 {
			return nil, fmt.Errorf("the log holds %d of the %d bytes of %q, and they do not match its checksum", len(data), file.Bytes, file.Name)
		}
		if total += len(data); total > MaxResultInLogBytes {
			return nil, fmt.Errorf("the result is larger than %d bytes", MaxResultInLogBytes)
		}
		contents[file.Name] = data
	}
	return contents, nil
}
