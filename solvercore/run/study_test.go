package run_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"math/cmplx"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run"
	"github.com/espalier-ops/espalier/solvercore/run/study"
)

func (s workspace) artifact(status *v1alpha1.RunStatus, name string) string {
	return s.read(filepath.Join(status.Artifacts.URI, name))
}

func TestALicenceOutageLeavesARunResumableAndNotComplete(t *testing.T) {
	for kind, more := range map[string]string{"OptimizeRun": "maxEvaluations: 25", "SimulationBatch": "sample: {count: 25}, workers: 1"} {
		for _, retry := range []string{"false", "true"} {
			t.Run(kind+" with retry "+retry, func(t *testing.T) {
				t.Parallel()
				s := newStudy(t, `$(if [ -e "$CALLS.back" ] || [ "$(wc -l <"$CALLS")" -le 12 ]; then echo "\"objective\": $x"; else echo '"error": "no licence", "retry": `+retry+`'; fi)`)
				spec := strings.Replace(s.spec(more), "evaluator: {", "evaluator: {outageLimit: 100ms, ", 1)
				for range 2 {
					status := s.execute(t.Context(), kind, spec, wire.ExitRetry).RunStatus()
					if why := status.Conditions[0]; why.Reason != "EvaluatorUnavailable" || !strings.Contains(why.Message, "no licence") {
						t.Errorf("it ended with %+v", why)
					}
				}
				saveText(t, s.path("calls.back"), "")
				before := s.calls()
				table := s.artifact(s.execute(t.Context(), kind, spec, wire.ExitDone).RunStatus(), study.EvaluationsFile)
				if s.calls()-before != 13 || strings.Count(table, ",true,") != 25 {
					t.Errorf("%d more calls gave\n%s", s.calls()-before, table)
				}
			})
		}
	}
}

func TestAMisspeltKeyIsBadInput(t *testing.T) {
	status := newStudy(t, `\"objective\": $x, \"constraint\": [1]`).optimize("", wire.ExitBadInput)
	if message := status.Conditions[0].Message; !strings.Contains(message, `"constraint"`) {
		t.Error(message)
	}
}

func TestChangingALimitReusesEveryEvaluation(t *testing.T) {
	s := newStudy(t, `\"metrics\": {\"mass\": $x, \"stress\": $((60-2*x))}`)
	for limit, mass := range map[string]float64{"40": 10, "20": 20} {
		status := s.optimize("objectives: [{metric: mass}], constraints: [{metric: stress, max: "+limit+"}]", wire.ExitDone)
		if best := status.Best; best.Objective != mass || best.Metrics["stress"] != 60-2*mass || s.calls() != 30 || status.Importance[0].Input != "x" {
			t.Errorf("with a limit of %s, %d calls gave %+v", limit, s.calls(), best)
		}
		if table := s.artifact(&status.RunStatus, study.EvaluationsFile); !strings.HasPrefix(table, "evaluation,seed,x,feasible,metric_mass,metric_stress,error") {
			t.Errorf("the table is\n%s", table)
		}
		if page := s.artifact(&status.RunStatus, run.PageFile); !strings.Contains(page, ">mass<") || !strings.Contains(page, "Which inputs matter") {
			t.Error("the report does not name the objective, or the inputs that matter")
		}
	}

	// The same evaluations give the front of the two metrics.
	status := s.optimize("objectives: [{metric: mass, reference: 30}, {metric: stress, reference: 62}], constraints: [{metric: mass, min: 27}]", wire.ExitDone)
	const hypervolume = 1*56 + 1*58 + 1*60
	if status.FrontSize != 3 || *status.Hypervolume != hypervolume || status.Front[2].Objectives[1] != 2 || s.calls() != 30 {
		t.Errorf("%d calls gave %+v", s.calls(), status.OptimizeReport)
	}
	if front := s.artifact(&status.RunStatus, report.FrontFile); strings.Count(front, "\n") != 4 || !strings.Contains(front, ",27,true,27,6,") {
		t.Errorf("the front is\n%s", front)
	}
	if page := s.artifact(&status.RunStatus, run.PageFile); !strings.Contains(page, "The Pareto front") {
		t.Error("the report has no front")
	}
}

func TestABatchCountsInfeasibleDesignsAndGivesItsFrontAndWhatMatters(t *testing.T) {
	s := newStudy(t, "")
	const evaluator = `evaluator: {command: [sh, -c, 'echo mass=$(($1 + $2 * 20)) stress=$((9 - $1))', sh, "@x@", "@z@"], outputs: [{name: mass}, {name: stress}]},
		objectives: [{metric: mass}, {metric: stress}], constraints: [{metric: stress, max: 6}], `
	var listed strings.Builder
	for i := range 18 {
		fmt.Fprintf(&listed, `\n%d,%d`, i%6, i/6)
	}
	for _, designs := range []string{
		"variables: [{name: x, values: [0, 1, 2, 3, 4, 5]}, {name: z, values: [0, 1, 2]}], sample: {method: grid}",
		`designs: {inline: "x,z` + listed.String() + `"}`,
	} {
		status := s.execute(t.Context(), "SimulationBatch", evaluator+designs, wire.ExitDone).(*v1alpha1.SimulationBatch).Status
		if *status.Infeasible != 9 || !strings.Contains(status.Conditions[0].Message, "9 infeasible") {
			t.Errorf("%d are infeasible, and the message is %q", *status.Infeasible, status.Conditions[0].Message)
		}
		front := s.artifact(&status.RunStatus, report.FrontFile)
		if strings.Count(front, "\n") != 4 || strings.Count(front, ",0,true,") != 3 {
			t.Errorf("the front is\n%s", front)
		}
		var record struct{ Details report.Study }
		if err := json.Unmarshal([]byte(s.artifact(&status.RunStatus, report.RecordFile)), &record); err != nil {
			t.Fatal(err)
		}
		for k, want := range []string{"z", "x"} {
			if first := record.Details.Importance[k].Inputs[0]; first.Input != want || first.Share < 0.9 {
				t.Errorf("%+v, want %s first", record.Details.Importance[k], want)
			}
		}
		if page := s.artifact(&status.RunStatus, run.PageFile); !strings.Contains(page, "The Pareto front") {
			t.Error("the report has no front")
		}
	}
}

func TestListedChoicesAndRulesReachTheEvaluatorAsWritten(t *testing.T) {
	s := newStudy(t, "")
	const spec = `evaluator: {command: [echo, "t=@thickness@"], outputs: [{name: t}]}, objectives: [{metric: t}],
		variables: [{name: grade, values: ["007", "S355"]}, {name: bolts, values: [8, 4]}, {name: thickness, min: 0.1, max: 0.35, step: 0.1}],
		rules: ["grade == '007' && bolts * thickness >= 1.2"], `
	for kind, more := range map[string]string{"OptimizeRun": "", "SimulationBatch": "sample: {method: grid}"} {
		table := s.artifact(s.execute(t.Context(), kind, spec+more, wire.ExitDone).RunStatus(), study.EvaluationsFile)
		for _, row := range []string{",007,8,0.2,true,0.2,", ",007,8,0.3,true,0.3,", ",007,4,0.3,true,0.3,"} {
			if !strings.Contains(table, row) || strings.Count(table, "\n") != 4 {
				t.Errorf("a %s has not just the three legal designs:\n%s", kind, table)
			}
		}
	}
}

func TestBadStudiesAreRefusedByName(t *testing.T) {
	s := newStudy(t, "")
	const command = "evaluator: {command: [echo, x=1], outputs: [{name: x}]}, "
	for spec, want := range map[string]string{
		command + "objectives: [{metric: x}], variables: [{name: a}]":                       "variables[0]: set min and max, or values",
		command + "objectives: [{metric: x}], variables: [{name: a, values: [1, two]}]":     "mix numbers with texts",
		command + "objectives: [{metric: x}], variables: [{name: a, values: [on, off]}]":    "only in quotes",
		command + "objectives: [{metric: x}], variables: [{name: a, values: [1], step: 1}]": "values replace",
		command + "objectives: [{metric: mass}], variables: [{name: a, values: [1]}]":       `none called "mass"`,
		s.spec("rules: ['z < 1']"):                                                               "spec.rules[0]",
		s.spec("rules: ['x > 29']"):                                                              "no design was found that keeps them all",
		s.spec("objectives: [{metric: a}, {metric: b}], method: mdpso"):                          "need method auto",
		s.spec("objectives: [{metric: a}], direction: maximize"):                                 "set direction in each",
		s.spec("constraints: [{metric: a}]"):                                                     "set min, max or both",
		"evaluator: {command: [cat], templates: [{name: a, inline: b}]}, catalog: {inline: 'a'}": "templates need outputs",
	} {
		if message := s.execute(t.Context(), "OptimizeRun", spec, wire.ExitBadInput).RunStatus().Conditions[0].Message; !strings.Contains(message, want) {
			t.Errorf("%s gave %q, want %q", spec, message, want)
		}
	}
}

// keptFiles lists the evaluations' folders in a result's archive, and the contents of one file in each.
func (s workspace) keptFiles(status *v1alpha1.RunStatus, name string) map[string]string {
	archive, err := zip.OpenReader(filepath.Join(status.Artifacts.URI, study.FilesArchive))
	if err != nil {
		s.Fatal(err)
	}
	defer archive.Close()
	paths, _ := fs.Glob(archive, "*/*/"+name)
	contents := map[string]string{}
	for _, file := range paths {
		text, _ := fs.ReadFile(archive, file)
		contents[path.Dir(file)] = string(text)
	}
	return contents
}

func TestTheBestDesignsFilesAndTheLastFailuresAreKept(t *testing.T) {
	s := newStudy(t, "")
	status := s.execute(t.Context(), "SimulationBatch", `evaluator: {command: [cat, deck], templates: [{name: deck, inline: "drag = @x@"}], outputs: [{name: drag}]},
		designs: {inline: "x\n5\nbad\n2\nworse\n9\nnone\n1\nworst\n7\n3"}, workers: 1`, wire.ExitDone).RunStatus()
	got, _ := json.Marshal(s.keptFiles(status, "deck"))
	if want := `{"best/10":"drag = 3","best/3":"drag = 2","best/7":"drag = 1","failed/4":"drag = worse","failed/6":"drag = none","failed/8":"drag = worst"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

// runFile runs the one resource in a file.
func runFile(t *testing.T, name string, change func(v1alpha1.Resource)) (v1alpha1.Resource, wire.Summary) {
	t.Helper()
	text, kind := []byte(workspace{T: t}.read(name)), "OptimizeRun"
	if bytes.Contains(text, []byte("kind: SimulationBatch")) {
		kind = "SimulationBatch"
	}
	resource := v1alpha1.New(kind)
	if err := yaml.UnmarshalStrict(text, resource); err != nil {
		t.Fatal(err)
	}
	change(resource)
	var options run.Options
	options.BaseDir = filepath.Dir(name)
	return resource, run.Execute(t.Context(), resource, options)
}

// The example's answer is checked against the filter's transfer function.
func TestTheFilterExampleRunsInNgspice(t *testing.T) {
	ngspice := os.Getenv("ESPALIER_NGSPICE")
	if ngspice == "" {
		t.Skip("set ESPALIER_NGSPICE to the path of ngspice to run this test")
	}
	t.Setenv("PATH", filepath.Dir(ngspice)+":"+os.Getenv("PATH"))
	resource, summary := runFile(t, "../../examples/filter/filter.yaml", func(resource v1alpha1.Resource) {
		resource.RunSpec().Output = &v1alpha1.Output{URI: t.TempDir()}
		resource.(*v1alpha1.OptimizeRun).Spec.Target = new(-35.0)
	})
	status := resource.(*v1alpha1.OptimizeRun).Status
	if summary.Reason != "TargetReached" || status.Failed > 0 {
		t.Fatalf("%s: %s", summary.Reason, summary.Message)
	}
	var parts map[string]any
	if err := json.Unmarshal(status.Best.Inputs.Raw, &parts); err != nil {
		t.Fatal(err)
	}
	value := func(name string) complex128 { return complex(parts[name+".value"].(float64), 0) }
	gain := func(hertz float64) float64 {
		s := complex(0, 2*math.Pi*hertz)
		stage := func(r1, r2, c1, c2 complex128) complex128 { return 1 + s*c2*(r1+r2) + s*s*r1*r2*c1*c2 }
		return -20 * math.Log10(cmplx.Abs(stage(value("R1"), value("R2"), value("C1"), value("C2"))*stage(value("R3"), value("R4"), value("C3"), value("C4"))))
	}
	// The op-amps are not ideal, which moves the gains a little. Of 40 points a decade, this is the first past 30 kHz.
	stopBand := math.Pow(10, 4.5)
	if math.Abs(gain(stopBand)-status.Best.Objective) > 1 || math.Abs(gain(1e3)) > 0.6 || math.Abs(gain(10e3)) > 1.5 {
		t.Errorf("%v has gains of %.2f, %.2f and %.2f dB, and ngspice gave %v", parts, gain(1e3), gain(10e3), gain(stopBand), status.Best.Metrics)
	}
	if decks := (workspace{T: t}).keptFiles(&status.RunStatus, "filter.cir"); len(decks) != 3 {
		t.Errorf("%d decks were kept", len(decks))
	}
}
