package results

import "github.com/espalier-ops/espalier/solvercore/input"

// Room is the most bytes that a result's files may hold together. Only a ConfigMap sets a limit; 0 is none.
type Room int64

// Fits reports whether files of this size have room beside the record.
func (r Room) Fits(bytes int64) bool {
	const recordBytes = 64 << 10
	return r == 0 || bytes <= int64(r)-recordBytes
}

// Check refuses a run whose result could be too large.
func (r Room) Check(maxBytes int64) error {
	if !r.Fits(maxBytes) {
		return input.Errorf("the result could take %d KiB, which a ConfigMap cannot hold; set spec.output", maxBytes>>10)
	}
	return nil
}
