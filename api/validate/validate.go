// Package validate checks a resource as the API server would, against the definitions in config/crd.
// So each rule is written once, as a marker in api/v1alpha1, and holds for a command, a local file and a cluster.
package validate

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/strfmt"
	openapi "k8s.io/kube-openapi/pkg/validation/validate"
	strictjson "sigs.k8s.io/json"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// Resource checks a resource's spec. Each problem in the error starts with its field, such as spec.gapLimit.
func Resource(resource v1alpha1.Resource) error {
	data, err := json.Marshal(resource)
	if err != nil {
		return err
	}
	return JSON(resource.KindName(), data)
}

// JSON is [Resource] for one that is not decoded yet, and so may hold values of the wrong type.
func JSON(kind string, data []byte) error {
	var object struct {
		Spec map[string]any `json:"spec"`
	}
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(data, &object); err != nil || object.Spec == nil {
		return errors.New("spec is required")
	}
	dropNulls(object.Spec)
	schema, err := specSchema(kind, object.Spec)
	if err != nil {
		return err
	}
	var problems []string
	for _, problem := range openapi.NewSchemaValidator(schema, nil, "spec", strfmt.Default).Validate(object.Spec).Errors {
		problems = append(problems, reword(problem.Error()))
	}
	if problems == nil { // the rules assume the right types
		problems = brokenRules("spec", schema, object.Spec)
	}
	if problems == nil {
		return nil
	}
	slices.Sort(problems)
	return errors.New(strings.Join(problems, "; "))
}

// QuotingAdvice explains YAML's commonest surprise.
const QuotingAdvice = "YAML reads y, n, yes, no, on and off as true or false, so put it in quotes"

var durationMismatch = regexp.MustCompile(`should match '.*\(ms\|s\|m\|h\).*'`)

// reword adds what to do to the validator's least helpful messages.
func reword(problem string) string {
	problem = strings.Replace(problem, " in body", "", 1)
	switch {
	case strings.HasSuffix(problem, `must be of type string: "boolean"`):
		return problem + " (" + QuotingAdvice + ")"
	case strings.Contains(problem, "must be of type string:"):
		return problem + " (put it in quotes, with its unit if it is a time)"
	}
	return durationMismatch.ReplaceAllString(problem, "should be a time such as 90s, 20m or 1h30m")
}

// dropNulls treats a field with no value as absent, as the API server does.
func dropNulls(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	case map[string]any:
		for name, inner := range value {
			if inner == nil {
				delete(value, name)
			}
			dropNulls(inner)
		}
	}
}
