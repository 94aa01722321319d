package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

var (
	// placeholder matches @name@ or @name:%8.3f@ at the start of a text.
	placeholder    = regexp.MustCompile(`^@([^@\n]+?)(?::(%[-+0 ]*\d{0,2}(?:\.\d{1,2})?[deEfgG]))?@`)
	anyPlaceholder = regexp.MustCompile(`@[^@]+@`)
	// plainName matches what must be an input if it stands between two @. Other text there is the simulator's own.
	plainName = regexp.MustCompile(`^[\pL_][\pL\d_.]*$`)
	// inertText matches the texts that mean nothing to a shell or an interpreter, whether or not they are in quotes.
	inertText = regexp.MustCompile(`^[\pL\d_.,:/+-]*$`)
	// codeFlag matches the options whose argument is a program, as in sh -c and perl -e.
	codeFlag   = regexp.MustCompile(`^(-[a-z]*[ce]|--eval|--command|-batch)$`)
	scriptName = regexp.MustCompile(`\.(sh|bash|py|pl|rb|js|jl|lua|tcl|R|m)$`)
)

func isScript(name, text string) bool {
	return strings.HasPrefix(text, "#!") || scriptName.MatchString(name)
}

// fillCommand fills in each argument by itself, so that a value can never become a second argument.
func fillCommand(command []string, request Request) ([]string, error) {
	filled := slices.Clone(command)
	for i := 1; i < len(command); i++ {
		literal := anyPlaceholder.ReplaceAllString(command[i], "")
		isCode := codeFlag.MatchString(command[i-1]) || strings.ContainsFunc(literal, unicode.IsSpace)
		var err error
		if filled[i], err = fill(command[i], request, isCode); err != nil {
			return nil, input.Errorf("the evaluator's argument %q: %w", command[i], err)
		}
	}
	return filled, nil
}

// fill replaces each placeholder by its input's value, and @@ by @. Values are not searched for placeholders.
// In code, it refuses a text that could be taken for more code.
func fill(template string, request Request, isCode bool) (string, error) {
	var filled strings.Builder
	for rest := template; ; {
		at := strings.IndexByte(rest, '@')
		if at < 0 {
			return filled.String() + rest, nil
		}
		filled.WriteString(rest[:at])
		rest = rest[at:]
		text, length, err := fillOne(rest, request, isCode)
		if err != nil {
			return "", fmt.Errorf("line %d: %w", 1+strings.Count(template[:len(template)-len(rest)], "\n"), err)
		}
		filled.WriteString(text)
		rest = rest[length:]
	}
}

// fillOne takes a text that starts with @. It returns what replaces its first length bytes.
func fillOne(rest string, request Request, isCode bool) (text string, length int, err error) {
	if strings.HasPrefix(rest, "@@") {
		return "@", 2, nil
	}
	match := placeholder.FindStringSubmatch(rest)
	if match == nil {
		return "@", 1, nil
	}
	name, format := match[1], match[2]
	value, found := request.placeholderValue(name)
	if !found && plainName.MatchString(name) {
		names := slices.Sorted(maps.Keys(request.Inputs))
		return "", 0, fmt.Errorf("there is no input called %q; write @@ for an @ that is no placeholder. The inputs are %s", name, clipped(fmt.Sprintf("%q", names)))
	} else if !found {
		return "@", 1, nil
	}
	if text, err = formatValue(value, format); err != nil {
		return "", 0, fmt.Errorf("%s: %w", match[0], err)
	}
	_, isText := value.(string)
	switch {
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", 0, fmt.Errorf("%s is %q, and a value may not hold a line break or another control character", match[0], text)
	case isCode && isText && !inertText.MatchString(text):
		return "", 0, fmt.Errorf("%s is %q, which could be run as code there; pass it as an argument of its own", match[0], text)
	}
	return text, len(match[0]), nil
}

// placeholderValue lets a table's name stand for its column called value, since several tables of one kind share their headings.
func (r Request) placeholderValue(name string) (any, bool) {
	for _, spelling := range []string{name, name + ".value"} {
		if value, found := r.Inputs[spelling]; found {
			return value, true
		}
	}
	value, found := map[string]float64{"seed": float64(r.Seed), "evaluation": float64(r.ID)}[name]
	return value, found
}

func formatValue(value any, format string) (string, error) {
	number, isNumber := value.(float64)
	switch {
	case !isNumber && format != "" && value != nil:
		return "", errors.New("a format needs a number")
	case !isNumber:
		return space.Format(value), nil
	case strings.HasSuffix(format, "d") || format == "" && number == math.Trunc(number) && math.Abs(number) < 1e15:
		return fmt.Sprintf(cmp.Or(format, "%d"), int64(math.Round(number))), nil
	case format != "":
		return fmt.Sprintf(format, number), nil
	}
	return space.Format(number), nil
}
