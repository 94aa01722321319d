//go:build !cgo

package cuda

import (
	"errors"

	"github.com/espalier-ops/espalier/solvercore/nn"
)

// Open always fails in a build without cgo.
func Open() (nn.Device, error) {
	return nil, errors.New("this build cannot load NVIDIA's driver, because it was made with CGO_ENABLED=0")
}
