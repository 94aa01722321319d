package validate

import (
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// rule is one of a schema's x-kubernetes-validations.
type rule struct{ Rule, Message string }

// brokenRules evaluates the CEL rules of a value and of all that it holds.
// The API server's own evaluator is not used, as it would link most of that server.
func brokenRules(field string, schema *spec.Schema, value any) (problems []string) {
	var rules []rule
	if err := schema.Extensions.GetObject("x-kubernetes-validations", &rules); err != nil {
		return []string{fmt.Sprintf("%s: its rules cannot be read: %v", field, err)}
	}
	for _, rule := range rules {
		if holds, err := evaluate(rule.Rule, value); err != nil {
			problems = append(problems, fmt.Sprintf("%s: %s (%v)", field, rule.Message, err))
		} else if !holds {
			problems = append(problems, field+": "+rule.Message)
		}
	}
	switch value := value.(type) {
	case []any:
		if schema.Items == nil {
			break
		}
		for i, item := range value {
			problems = append(problems, brokenRules(fmt.Sprintf("%s[%d]", field, i), schema.Items.Schema, item)...)
		}
	case map[string]any:
		for name, inner := range value {
			if property := propertySchema(schema, name); property != nil {
				problems = append(problems, brokenRules(field+"."+name, property, inner)...)
			}
		}
	}
	return problems
}

// propertySchema returns nil for a field that the schema leaves free.
func propertySchema(schema *spec.Schema, name string) *spec.Schema {
	if property, declared := schema.Properties[name]; declared {
		return &property
	}
	if schema.AdditionalProperties != nil {
		return schema.AdditionalProperties.Schema
	}
	return nil
}

var environment = sync.OnceValues(func() (*cel.Env, error) { return cel.NewEnv(ext.Strings()) })

// evaluate does not check the rule's types, which the API server does when the definition is installed.
func evaluate(expression string, self any) (bool, error) {
	env, err := environment()
	if err != nil {
		return false, err
	}
	parsed, issues := env.Parse(expression)
	if err := issues.Err(); err != nil {
		return false, err
	}
	program, err := env.Program(parsed)
	if err != nil {
		return false, err
	}
	result, _, err := program.Eval(map[string]any{"self": self})
	return err == nil && result.Value() == true, err
}
