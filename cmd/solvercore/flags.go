package main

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

// gapFlag takes a fraction or a percentage.
type gapFlag float64

func (g *gapFlag) Type() string   { return "gap" }
func (g *gapFlag) String() string { return strconv.FormatFloat(float64(*g), 'g', -1, 64) }

func (g *gapFlag) Set(text string) error {
	if number, isPercentage := strings.CutSuffix(text, "%"); isPercentage {
		text = strings.TrimSpace(number) + "e-2" // dividing by 100 could round to another number than the fraction's
	}
	gap, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(gap) || math.IsInf(gap, 0) {
		return errors.New("write a fraction such as 0.008, or a percentage such as 0.8%")
	}
	*g = gapFlag(gap)
	return nil
}

// durationFlag takes a time with its units, or a number of seconds. Zero sets no limit.
type durationFlag v1alpha1.Duration

func (d *durationFlag) Type() string   { return "duration" }
func (d *durationFlag) String() string { return string(*d) }

func (d *durationFlag) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return errors.New("write a time such as 90s, 20m or 1h30m")
	}
	*d = ""
	if duration != 0 {
		*d = durationFlag(duration.String())
	}
	return nil
}

var (
	specField = regexp.MustCompile(`\bspec(\.\w+)+`)
	wordStart = regexp.MustCompile(`[A-Z]`)
)

// inTermsOfFlags replaces each field in a message, such as spec.timeLimit, with the flag that sets it.
func inTermsOfFlags(flags *pflag.FlagSet, message string) string {
	return specField.ReplaceAllStringFunc(message, func(field string) string {
		for _, part := range strings.Split(field, ".") {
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
