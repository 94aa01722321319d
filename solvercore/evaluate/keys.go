package evaluate

import (
	"slices"
	"strings"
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
		if len(plain) <= len(known)+slips && !strings.HasPrefix(plain, "ineq") && editDistance(plain, known) <= slips {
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

// editDistance counts the insertions, deletions, substitutions and swaps of neighbours that turn a into b
// (Damerau's distance, in its form as the optimal string alignment).
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			if a[i-1] == b[j-1] {
				d[i][j] = d[i-1][j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
