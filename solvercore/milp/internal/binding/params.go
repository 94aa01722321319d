// Package binding is what the engines' bindings share: loading a library at run time, and reading parameters.
package binding

import (
	"errors"
	"math"
	"strconv"
)

// ParseSwitch reads a parameter that is true or false, as 1 or 0.
func ParseSwitch(value string) (int64, error) {
	on, err := strconv.ParseBool(value)
	if on {
		return 1, nil
	}
	return 0, err
}

// ParseReal reads a parameter that is a number.
func ParseReal(value string) (float64, error) {
	number, err := strconv.ParseFloat(value, 64)
	if math.IsNaN(number) {
		return 0, errors.New("it must be a number")
	}
	return number, err
}

// FormatReal is the reverse of [ParseReal].
func FormatReal(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }
