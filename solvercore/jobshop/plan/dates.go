package plan

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a pod's image has no zone files
)

// The orders of a date such as 01/02/2027.
const (
	dayFirst   = "dmy"
	monthFirst = "mdy"
)

const weekdayPrefix = `^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?`

var (
	yearFirstDate  = regexp.MustCompile(weekdayPrefix + `(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})`)
	numericDate    = regexp.MustCompile(weekdayPrefix + `(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d{2})`)
	dayMonthDate   = regexp.MustCompile(weekdayPrefix + `(\d{1,2})(?:st|nd|rd|th)?[-. /]*([a-z]{3,})[-., /]*(\d{4}|\d{2})`)
	monthDayDate   = regexp.MustCompile(weekdayPrefix + `([a-z]{3,})[-. /]+(\d{1,2})(?:st|nd|rd|th)?[-, /]+(\d{4}|\d{2})`)
	timeOfDay      = regexp.MustCompile(`^(\d{1,2})(?:[:.h]?(\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?)? *(?:([ap])\.?m\.?)?$`)
	timeWithOffset = regexp.MustCompile(`^[t ,]+(.+?) *(z|utc|gmt|(?:utc|gmt)?([-+])(\d\d):?(\d\d)?)?$`)
)

var (
	errNotDate   = errors.New("not a date")
	errDateOrder = errors.New("the day or the month may come first")
)

// date is a date as it was written.
type date struct {
	year, month, day int
	seconds          int // of the day
	hasTime          bool
	offset           *time.Location // nil if it names none
}

func atoi(text string) int {
	value, _ := strconv.Atoi(text) // a pattern has matched digits, or nothing, which is 0
	return value
}

// normalSpaces replaces the no-break spaces that some locales put in dates.
var normalSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ")

// parseDate reads a date with an optional time and offset. The order may be empty.
func parseDate(text, order string) (date, error) {
	d, rest, err := parseDay(normalSpaces.Replace(strings.ToLower(text)), order)
	if err != nil {
		return d, err
	}
	if d.year < 100 {
		d.year += 2000
	}
	if exact := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC); exact.Day() != d.day || int(exact.Month()) != d.month {
		return d, fmt.Errorf("there is no day %d in month %d", d.day, d.month)
	}
	if d.year < 1971 || d.year > 2199 {
		return d, fmt.Errorf("the year %d is out of range; leave the cell empty if there is no date", d.year)
	}
	if rest == "" {
		return d, nil
	}
	parts := timeWithOffset.FindStringSubmatch(rest)
	if parts != nil {
		d.seconds, d.hasTime = parseTimeOfDay(parts[1])
	}
	if !d.hasTime {
		return d, errors.New("its time of day is not one such as 06:00 or 2:30 PM")
	}
	if parts[2] != "" {
		offset := 60 * (60*atoi(parts[4]) + atoi(parts[5]))
		if parts[3] == "-" {
			offset = -offset
		}
		d.offset = time.FixedZone("", offset)
	}
	return d, nil
}

func parseDay(text, order string) (d date, rest string, err error) {
	if parts := yearFirstDate.FindStringSubmatch(text); parts != nil {
		return date{year: atoi(parts[1]), month: atoi(parts[2]), day: atoi(parts[3])}, text[len(parts[0]):], nil
	}
	if parts := numericDate.FindStringSubmatch(text); parts != nil {
		d = date{year: atoi(parts[4]), month: atoi(parts[3]), day: atoi(parts[1])}
		if order == "" {
			order = evidentOrder(text)
		}
		switch {
		case order == monthFirst:
			d.day, d.month = d.month, d.day
		case order == "" && d.day != d.month && parts[2] != ".": // with points, the day is first wherever they are used
			return d, "", errDateOrder
		}
		return d, text[len(parts[0]):], nil
	}
	if parts := dayMonthDate.FindStringSubmatch(text); parts != nil && monthNamed(parts[2]) > 0 {
		return date{year: atoi(parts[3]), month: monthNamed(parts[2]), day: atoi(parts[1])}, text[len(parts[0]):], nil
	}
	if parts := monthDayDate.FindStringSubmatch(text); parts != nil && monthNamed(parts[1]) > 0 {
		return date{year: atoi(parts[3]), month: monthNamed(parts[1]), day: atoi(parts[2])}, text[len(parts[0]):], nil
	}
	return d, "", errNotDate
}

// evidentOrder returns the order of a date that can be read only one way, or nothing.
func evidentOrder(text string) string {
	switch parts := numericDate.FindStringSubmatch(strings.ToLower(text)); {
	case parts == nil:
	case atoi(parts[1]) > 12:
		return dayFirst
	case atoi(parts[3]) > 12:
		return monthFirst
	}
	return ""
}

func monthNamed(name string) int {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), name) {
			return int(month)
		}
	}
	return 0
}

// parseTimeOfDay returns the seconds since midnight, which may be 24:00.
func parseTimeOfDay(text string) (int, bool) {
	parts := timeOfDay.FindStringSubmatch(normalSpaces.Replace(strings.ToLower(text)))
	if parts == nil {
		return 0, false
	}
	hours, minutes, seconds := atoi(parts[1]), atoi(parts[2]), atoi(parts[3])
	if parts[4] != "" && hours > 12 {
		return 0, false
	}
	switch parts[4] {
	case "a":
		hours %= 12
	case "p":
		hours = hours%12 + 12
	}
	total := 3600*hours + 60*minutes + seconds
	return total, minutes < 60 && seconds < 60 && total <= 24*3600
}

// dateOfNumber reads a spreadsheet's count of days, or a date such as 20270104.
func dateOfNumber(number float64) (date, bool) {
	const firstSerial, lastSerial = 40_000, 60_000 // 2009 and 2064
	if whole := int(number); float64(whole) == number && whole > 2000_00_00 && whole < 2100_00_00 {
		d, err := parseDate(fmt.Sprintf("%d-%d-%d", whole/10000, whole/100%100, whole%100), "")
		return d, err == nil
	}
	if number < firstSerial || number > lastSerial {
		return date{}, false
	}
	at := time.Date(1899, 12, 30, 0, 0, int(number*24*3600+0.5), 0, time.UTC)
	seconds := 3600*at.Hour() + 60*at.Minute() + at.Second()
	return date{year: at.Year(), month: int(at.Month()), day: at.Day(), seconds: seconds, hasTime: seconds > 0}, true
}

// in returns the moment in a zone. A date with no time is the start of its day, or the end.
func (d date) in(zone *time.Location, endOfDay bool) time.Time {
	if d.offset != nil {
		zone = d.offset
	}
	if !d.hasTime && endOfDay {
		d.day++
	}
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, d.seconds, 0, zone)
}
