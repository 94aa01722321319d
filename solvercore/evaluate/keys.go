package evaluate

import (
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// answerKeys are the keys of an answer.
var answerKeys = []string{"id", "objective", "constraints", "equalities", "metrics", "error", "retry"}

// keyStems begin other ways to write the keys whose loss would make a bad design feasible.
var keyStems = map[string]string{"constra": "constraints", "inequalit": "constraints", "equalit": "equalities"}

// meantKey returns the key of an answer that an unknown one is near, or "". A key is near if it differs in letter case or
// by a typing slip, or if it extends a stem, as constraint_1 does.
func meantKey(key string) (meant string, isExtended bool) {
	if slices.Contains(answerKeys, key) {
		return "", false
	}
	plain := strings.ToLower(strings.Trim(key, " _-"))
	for _, known := range answerKeys {
		slips := min(len(known)/4, 2) // none for id
		if len(plain) <= len(known)+slips && !strings.HasPrefix(plain, "ineq") && input.EditDistance(plain, known) <= slips {
			return known, false
		}
	}
	for stem, known := range keyStems {
		if strings.HasPrefix(plain, stem) {
			return known, true
		}
	}
	return "", false
}
