//go:build !cgo

package binding

// Preload does nothing in a build without cgo.
func (Location) Preload() {}
