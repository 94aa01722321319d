package cli

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// Gap takes a fraction or a percentage.
type Gap float64

// Type implements [pflag.Value].
func (g *Gap) Type() string { return "gap" }

// String implements [pflag.Value].
func (g *Gap) String() string { return strconv.FormatFloat(float64(*g), 'g', -1, 64) }

// Set implements [pflag.Value].
func (g *Gap) Set(text string) error {
	if number, isPercentage := strings.CutSuffix(text, "%"); isPercentage {
		text = strings.TrimSpace(number) + "e-2" // dividing by 100 could round to another number than the fraction's
	}
	gap, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(gap) || math.IsInf(gap, 0) {
		return errors.New("write a fraction such as 0.008, or a percentage such as 0.8%")
	}
	*g = Gap(gap)
	return nil
}

// Duration takes a time with its units, or a number of seconds. Zero sets no limit.
type Duration v1alpha1.Duration

// Type implements [pflag.Value].
func (d *Duration) Type() string { return "duration" }

// String implements [pflag.Value].
func (d *Duration) String() string { return string(*d) }

// Set implements [pflag.Value].
func (d *Duration) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return errors.New("write a time such as 90s, 20m or 1h30m")
	}
	*d = ""
	if duration != 0 {
		*d = Duration(duration.String())
	}
	return nil
}

var (
	specField = regexp.MustCompile(`\bspec(\.\w+)+`)
	wordStart = regexp.MustCompile(`[A-Z]`)
)

// InTermsOfFlags replaces each field in a message, such as spec.timeLimit, with the flag that sets it.
func InTermsOfFlags(flags *pflag.FlagSet, message string) string {
	return specField.ReplaceAllStringFunc(message, func(field string) string {
		for _, part := range strings.Split(field, ".")[1:] {
			name := strings.ToLower(wordStart.ReplaceAllString(part, "-$0"))
			for _, flag := range []string{name, strings.TrimSuffix(name, "-limit")} {
				if flags.Lookup(flag) != nil {
					return "--" + flag
				}
			}
		}
		return field
	})
}
