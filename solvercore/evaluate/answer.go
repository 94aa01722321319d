package evaluate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// The limits on an answer.
const (
	maxLineBytes   = 1 << 20
	maxConstraints = 1000
	maxMetrics     = 1000
	maxErrorBytes  = 2000
)

// stringOrNonFinite finds the words that Python, C and awk print for numbers that JSON lacks.
// Strings match too, so that their contents are left alone.
var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+]?(?i:nan|inf(?:inity)?)|-?[0-9][0-9.]*[eE]\+?[0-9]{3,}`)

// answer is a line of a program's output that is a JSON object.
type answer struct {
	Response
	// partial marks a line that is no answer, though it may have been meant as one. Its Error says what it lacks.
	partial bool
	// misspelt is bad input that stops the run, since a key that goes unread could hide a broken constraint.
	misspelt error
}

// parseAnswer reports false for a line that is plainly the program's own business. An answer has an id, and an objective
// or an error. Where metricsSuffice, it may have metrics in place of the objective.
func parseAnswer(line []byte, metricsSuffice bool) (answer, bool) {
	fields := objectOn(line)
	_, isRequest := fields["inputs"]
	_, hasObjective := fields["objective"]
	_, hasMetrics := fields["metrics"]
	id, hasID := fields["id"].(float64)
	retry := fields["retry"] == true || fields["retry"] == 1.0
	message := errorText(fields["error"])
	if retry {
		message = cmp.Or(message, "the evaluator asked for a retry")
	}
	hasOutcome := hasObjective || message != "" || hasMetrics && metricsSuffice

	a := answer{misspelt: misspeltKey(fields)}
	switch {
	case len(fields) == 0 || isRequest && !hasOutcome && !hasMetrics:
		return answer{}, false
	case !hasID || id != math.Trunc(id):
		a.partial, a.Error = true, "the answer has no id that is a whole number"
		return a, hasOutcome
	case !hasOutcome && metricsSuffice:
		a.partial, a.Response = true, Failure(int(id), "the answer has no metrics; its keys are %s", keysOf(fields))
	case !hasOutcome:
		a.partial, a.Response = true, Failure(int(id), "the answer has no objective; its keys are %s", keysOf(fields))
		if hasMetrics {
			a.Error += ". To rank designs by a metric, name it in spec.objectives"
		}
	case message != "":
		a.Response = Response{ID: int(id), Error: message, Retry: retry}
	default:
		a.Response = numbersOf(int(id), fields)
	}
	return a, true
}

// objectOn returns nil unless the line is a JSON object.
func objectOn(line []byte) map[string]any {
	line = bytes.TrimSpace(line)
	line = line[bytes.LastIndexByte(line, '\r')+1:] // a progress bar may have drawn on the line
	if !bytes.HasPrefix(line, []byte("{")) {
		return nil
	}
	var fields map[string]any
	if unmarshalLeniently(line, &fields) != nil {
		return nil
	}
	return fields
}

// unmarshalLeniently reads NaN and the infinities as null.
func unmarshalLeniently[T any](text []byte, target *T) error {
	if json.Unmarshal(text, target) == nil {
		return nil
	}
	*target = *new(T)
	return json.Unmarshal(stringOrNonFinite.ReplaceAllFunc(text, nullIfNonFinite), target)
}

func nullIfNonFinite(token []byte) []byte {
	var value any
	if json.Unmarshal(token, &value) == nil {
		return token
	}
	return []byte("null")
}

func keysOf(fields map[string]any) string {
	return clipped(fmt.Sprintf("%q", slices.Sorted(maps.Keys(fields))))
}

func clipped(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxErrorBytes)], "")
}

func misspeltKey(fields map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		meant, isExtended := meantKey(key)
		if _, alsoGiven := fields[meant]; meant == "" || isExtended && alsoGiven {
			continue
		}
		if strings.EqualFold(key, "objectives") {
			return input.Errorf("the evaluator's answer has the unknown key %q: give several objectives as metrics, and name them in spec.objectives", key)
		}
		return input.Errorf("the evaluator's answer has the unknown key %q: write %q, or put it under \"metrics\"", clipped(key), meant)
	}
	return nil
}

func errorText(value any) string {
	if value == nil || value == false {
		return ""
	}
	text, isText := value.(string)
	if !isText {
		encoded, _ := json.Marshal(value) // it has just been decoded
		text = string(encoded)
	}
	return clipped(text)
}

func numbersOf(id int, fields map[string]any) Response {
	response := Response{ID: id, NoObjective: true}
	if objective, given := fields["objective"]; given {
		response.Objective, response.NoObjective = numberOrNaN(objective), false
	}
	var constraintsOK, equalitiesOK bool
	response.Constraints, constraintsOK = numberList(fields["constraints"])
	response.Equalities, equalitiesOK = numberList(fields["equalities"])
	if !constraintsOK || !equalitiesOK {
		return Failure(id, "constraints and equalities must be lists of at most %d numbers", maxConstraints)
	}
	metrics, _ := fields["metrics"].(map[string]any)
	if len(metrics) > maxMetrics {
		return Failure(id, "%d metrics pass the limit of %d", len(metrics), maxMetrics)
	}
	if len(metrics) > 0 {
		response.Metrics = make(map[string]float64, len(metrics))
	}
	for name, value := range metrics {
		response.Metrics[name] = metricOrNaN(value)
	}
	return response.checked()
}

func metricOrNaN(value any) float64 {
	switch value {
	case true:
		return 1
	case false:
		return 0
	}
	return numberOrNaN(value)
}

func numberOrNaN(value any) float64 {
	if number, ok := value.(float64); ok {
		return number
	}
	return math.NaN()
}

func numberList(value any) ([]float64, bool) {
	list, isList := value.([]any)
	if value != nil && !isList || len(list) > maxConstraints {
		return nil, false
	}
	var numbers []float64
	for _, item := range list {
		numbers = append(numbers, numberOrNaN(item))
	}
	return numbers, true
}
