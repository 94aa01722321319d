// Package batch evaluates many designs on any number of machines that share nothing but a store.
//
// The designs are numbered and cut into blocks, whose size depends on their count alone. Shards take the
// blocks in turn and record what they finish in a [Ledger]. So a shard that starts again skips what is done,
// the number of shards can change at any time, and the result table is the same however the work was divided.
// Memory holds a few blocks, never the batch.
//
// A search does not know its designs in advance, and so hands them to its shards one by one, through a [Spreader].
package batch

import "github.com/espalier-ops/espalier/solvercore/evaluate"

// MaxDesigns is the limit on the designs of one batch.
const MaxDesigns = 10_000_000

// formatVersion is that of a ledger's blocks, and of the messages between a search and its shards.
const formatVersion = 2

// Designs is a numbered list of designs. It need not be safe for concurrent use.
type Designs interface {
	Len() int
	// Request returns the design at an index. It may be slow unless the indexes rise.
	Request(index int) (evaluate.Request, error)
}

// newRequest numbers the designs from 1.
func newRequest(index int, batchSeed int64, inputs map[string]any) evaluate.Request {
	return evaluate.Request{ID: index + 1, Seed: evaluate.Seed(batchSeed, index+1), Inputs: inputs}
}
