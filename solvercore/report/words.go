package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// number is for reading, and allDigits for an objective or a bound, whose last digits may matter.
func number(value float64) string    { return significant(value, 6) }
func allDigits(value float64) string { return significant(value, 12) }

// significant rounds a fraction to some digits, but no whole part. It groups the thousands from 10,000 on.
func significant(value float64, digits int) string {
	size := math.Abs(value)
	switch {
	case size == 0:
		return "0"
	case size < 1e-4 || size >= 1e15:
		return strconv.FormatFloat(value, 'g', digits, 64)
	}
	decimals := max(0, digits-1-int(math.Floor(math.Log10(size))))
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(size, 'f', decimals, 64), ".")
	if len(whole) > 4 {
		for at := len(whole) - 3; at > 0; at -= 3 {
			whole = whole[:at] + "," + whole[at:]
		}
	}
	if value < 0 {
		whole = "-" + whole
	}
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
}

func percent(share float64) string { return significant(100*share, 3) + "%" }

func count[N int | int64](n N) string { return number(float64(n)) }

// counted is a count with its noun, whose plural must end in s.
func counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return count(n) + " " + noun + "s"
}

func duration(seconds float64) string {
	switch {
	case seconds >= 2*3600:
		return significant(seconds/3600, 3) + " h"
	case seconds >= 120:
		return significant(seconds/60, 3) + " min"
	}
	return significant(seconds, 3) + " s"
}

func moment(at time.Time) string {
	if at.IsZero() {
		return "an unknown date"
	}
	return at.UTC().Format("2 Jan 2006, 15:04 UTC")
}

// optional words a figure, or is empty if there is none.
func optional[T any](value *T, word func(T) string) string {
	if value == nil {
		return ""
	}
	return word(*value)
}

// sentence gives a message a capital and a full stop.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return fmt.Sprintf("%c%s.", unicode.ToUpper(first), strings.TrimSuffix(text[size:], "."))
}

func yesOrNo(holds bool) string {
	if holds {
		return "yes"
	}
	return "no"
}
