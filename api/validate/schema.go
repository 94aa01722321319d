package validate

import (
	"bytes"
	"fmt"
	"io/fs"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/config/crd"
)

// specSchema returns a kind's schema, with only the fields that a spec has. Decoding them all would take longer than a small solve.
func specSchema(kind string, fields map[string]any) (*spec.Schema, error) {
	names, err := fs.Glob(crd.Files, "*_"+strings.ToLower(kind)+"*")
	if err != nil || len(names) != 1 {
		return nil, fmt.Errorf("no schema for %s is built in", kind)
	}
	definition, err := crd.Files.ReadFile(names[0])
	if err != nil {
		return nil, err
	}
	text := cutSpec(definition, fields)
	if text == nil {
		return nil, fmt.Errorf("the definition of %s has no spec where one was expected", kind)
	}
	var schema spec.Schema
	return &schema, yaml.Unmarshal(text, &schema)
}

// cutSpec takes the lines under the schema's "spec:" from a definition as controller-gen indents it, less those of absent fields.
func cutSpec(definition []byte, fields map[string]any) (text []byte) {
	const specIndent, keywordIndent, fieldIndent = 10, 12, 14
	_, rest, _ := bytes.Cut(definition, []byte("\n"+strings.Repeat(" ", specIndent)+"spec:\n"))
	inProperties, keep := false, true
	for line := range bytes.Lines(rest) {
		content := bytes.TrimSpace(line)
		switch indent := len(line) - len(bytes.TrimLeft(line, " ")); {
		case len(content) == 0:
		case indent <= specIndent:
			return text
		case indent == keywordIndent:
			inProperties, keep = string(content) == "properties:", true
		case indent == fieldIndent && inProperties:
			name, _, _ := bytes.Cut(content, []byte(":"))
			_, keep = fields[strings.Trim(string(name), `"`)]
		}
		if keep {
			text = append(text, line...)
		}
	}
	return text
}
