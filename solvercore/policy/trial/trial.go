package trial

import (
	"cmp"
	"slices"
	"strings"
)

// Trial is one instance and seed, solved in each way that is being compared.
type Trial struct {
	Number   int          `json:"number"`
	Instance string       `json:"instance"`
	Runs     map[Arm]*Run `json:"runs"`
	// Position is the instance's in the history.
	Position int `json:"-"`
}

// RunWith returns the solve with some parts. If it had none with just those, it is the one with the fewest more.
func (t Trial) RunWith(kinds []string) *Run {
	var closest Arm
	for name := range t.Runs {
		hasAll := !slices.ContainsFunc(kinds, func(kind string) bool { return !slices.Contains(name.Parts(), kind) })
		if name != InServiceArm && hasAll && (closest == "" || len(name.Parts()) < len(closest.Parts())) {
			closest = name
		}
	}
	return t.Runs[closest]
}

// Arm is a way of solving in a trial: one of the constants, or the parts of a policy joined by " + ".
type Arm string

// The arms that are not candidates.
const (
	DefaultArm   Arm = "default"
	InServiceArm Arm = "in service"
)

const armSeparator = " + "

// ArmOf returns the arm of a policy with some parts.
func ArmOf(parts []string) Arm { return cmp.Or(Arm(strings.Join(parts, armSeparator)), DefaultArm) }

// Parts is the inverse of [ArmOf].
func (a Arm) Parts() []string {
	if a == DefaultArm {
		return nil
	}
	return strings.Split(string(a), armSeparator)
}
