package evaluate

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Numbers must survive exactly, among any other output (kubeflow/katib#1702).
func TestNumbersRoundTripAmongLogLines(t *testing.T) {
	pool := poolOf(t, script(t, `read -r line
printf 'objective=7\r\n{"objective": 5}\n%s\n{"id": 0, "stage": "mesh"}\n' "$line"
head -c 3000000 /dev/zero | tr '\0' x; echo
printf '50%%\r{"id": 0, "objective": -7.5e-05, "constraints": [888, 1.7976931348623157E+308, 5e-324], "metrics": {"ok": true, "bad": NaN, "nan": 0.1}}\r\n'`))
	want := Response{Objective: -7.5e-05, Constraints: []float64{888, 1.7976931348623157e308, 5e-324}, Metrics: map[string]float64{"ok": 1, "nan": 0.1}}
	if diff := cmp.Diff(want, evaluateAll(t, pool, 1, 1)[0]); diff != "" {
		t.Error(diff)
	}
}

var badAnswers = []string{
	`{"id": 1, "objective": null}`, `{"id": 1, "objective": "3"}`, `{"id": 1, "objective": -Infinity}`, `{"id": 1, "objective": 1e999}`,
	`{"id": 1, "objective": 1, "constraints": [0, -nan]}`, `{"id": 1, "objective": 1, "equalities": 2}`, `{"id": 1, "error": {"code": 4}}`,
}

func TestBadAnswersAreFailures(t *testing.T) {
	for _, line := range badAnswers {
		if response, ok := parseAnswer([]byte(line), false); !ok || response.ID != 1 || !response.Failed() {
			t.Errorf("%s gave %+v, %v", line, response, ok)
		}
	}
}

func TestKeysNearAKnownOneAreNamed(t *testing.T) {
	for key, want := range map[string]string{
		"constraint": `"constraints"`, "Constraints": `"constraints"`, "contraints": `"constraints"`, "constraint_1": `"constraints"`,
		"inequalities": `"constraints"`, "equality": `"equalities"`, "EQUALITIES": `"equalities"`, "metric": `"metrics"`,
		"errors": `"error"`, "erorr": `"error"`, "Retry": `"retry"`, "objectives": "spec.objectives", "ID": `"id"`,
		"seed": "", "time": "", "status": "", "cost": "", "quality": "", "retries": "", "ids": "", "object_count": "",
	} {
		reply, _ := parseAnswer([]byte(`{"id": 1, "objective": 2, "`+key+`": [1]}`), false)
		if got := fmt.Sprint(reply.misspelt); (reply.misspelt == nil) != (want == "") || want != "" && (!strings.Contains(got, want) || !strings.Contains(got, key)) {
			t.Errorf("%s gave %v, want %s", key, reply.misspelt, want)
		}
	}
	if reply, _ := parseAnswer([]byte(`{"id": 1, "objective": 2, "constraints": [1], "constraint_names": ["stress"]}`), false); reply.misspelt != nil {
		t.Error(reply.misspelt)
	}
}

func TestMetricsAloneAnswerWhereTheyAreRankedBy(t *testing.T) {
	line := []byte(`{"id": 1, "metrics": {"mass": 2}}`)
	reply, _ := parseAnswer(line, true)
	if diff := cmp.Diff(Response{ID: 1, NoObjective: true, Metrics: map[string]float64{"mass": 2}}, reply.Response); diff != "" || reply.partial {
		t.Error(diff)
	}
	if reply, _ := parseAnswer(line, false); !reply.partial {
		t.Errorf("a line of progress was taken for the answer %+v", reply)
	}
}

func FuzzParseAnswer(f *testing.F) {
	f.Add(`{"id": 1, "objective": 2, "error": null, "metrics": {"a": [1]}}`)
	for _, line := range badAnswers {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		response, _ := parseAnswer([]byte(line), len(line)%2 == 0)
		if _, err := json.Marshal(response.Response); err != nil {
			t.Errorf("%+v cannot be stored: %v", response, err)
		}
	})
}
