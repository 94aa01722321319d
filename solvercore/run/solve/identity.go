package solve

import (
	"crypto/sha256"
	"fmt"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// settingsHash is the run hash without the limits. Runs that share it differ only in how far they get.
func settingsHash(spec v1alpha1.SolveJobSpec) string {
	spec.TimeLimit, spec.GapLimit, spec.AbsoluteGap, spec.NodeLimit, spec.MemoryLimit = "", 0, 0, 0, nil
	return v1alpha1.RunHash(&v1alpha1.SolveJob{Spec: spec})
}

// problemHash is the same for solves between which a solution and a bound stay valid. It leaves out only the
// fields that are known to change neither, so a new field is safe by default.
func problemHash(spec v1alpha1.SolveJobSpec, modelDigest string, shared common) string {
	spec.Model, spec.WarmStart = v1alpha1.Source{}, nil // their contents count, and not their addresses
	spec.PolicyUse, spec.Engine, spec.Seed = v1alpha1.PolicyUse{}, "", 0
	spec.Parameters, spec.Log = nil, false
	return hashOf(settingsHash(spec), modelDigest, shared.digests)
}

func hashOf(parts ...any) string { return digestOf(parts...)[:16] }

func digestOf(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
