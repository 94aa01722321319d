//go:build !cgo

package scip

import (
	"context"
	"errors"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

var errNoCgo = errors.New("this build cannot load SCIP, because it was made with CGO_ENABLED=0; solving a MILP needs a build with cgo")

// Version always fails in a build without cgo.
func (Engine) Version() (string, error) { return "", errNoCgo }

// Run always fails in a build without cgo.
func (Engine) Run(context.Context, driver.Request) (driver.Claim, error) {
	return driver.Claim{}, errNoCgo
}
