package store

import (
	"testing"
	"time"
)

// SetStallLimit holds until the test ends.
func SetStallLimit(t *testing.T, limit time.Duration) {
	before := stallLimit
	stallLimit = limit
	t.Cleanup(func() { stallLimit = before })
}
