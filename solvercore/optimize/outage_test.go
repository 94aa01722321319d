package optimize_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
)

// licensed is bowl, but fails after some calls until the licence server is back.
func licensed(calls int, back time.Time, retry bool) formula {
	return func(in inputs) evaluate.Response {
		calls--
		if calls < 0 && time.Now().Before(back) {
			return evaluate.Response{Error: "no licence", Retry: retry}
		}
		return bowl(in)
	}
}

func TestAnOutageCostsNoBudgetAndIsNoConvergence(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		for _, retry := range []bool{false, true} {
			config := configOf(method, problemOf(t, parts(30), plane...), licensed(12, time.Now().Add(time.Hour), retry), 100)
			config.Journal = journalIn(t)
			for range 2 { // the second attempt meets the same outage
				result := mustRun(t, config)
				if result.Stop != optimize.EvaluatorUnavailable || result.Converged() || result.Evaluations != 12 || strings.Contains(export(t, result), "licence") {
					t.Fatalf("stopped as %s after %d evaluations:\n%s", result.Stop, result.Evaluations, export(t, result))
				}
			}
			time.Sleep(time.Hour)
			if result := mustRun(t, config); result.Stop != optimize.BudgetSpent || len(result.Own()) != 100 || len(result.Failures()) > 0 {
				t.Errorf("a later run stopped as %s, with %d of %d failed", result.Stop, len(result.Failures()), len(result.Own()))
			}
		}
	})
}

func TestAShortOutageIsWaitedOut(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		problem := problemOf(t, parts(30), plane...)
		unbroken := export(t, mustRun(t, configOf(method, problem, bowl, 70)))
		for _, retry := range []bool{false, true} {
			result := mustRun(t, configOf(method, problem, licensed(20, time.Now().Add(10*time.Second), retry), 70))
			if result.Stop != optimize.BudgetSpent || result.Evaluations != 70 || len(result.Own()) != 70 || len(result.Failures()) > 0 {
				t.Errorf("stopped as %s, with %d of %d failed", result.Stop, len(result.Failures()), len(result.Own()))
			}
			if diff := cmp.Diff(unbroken, export(t, result)); retry && diff != "" {
				t.Errorf("retries changed the history: %.1000s", diff)
			}
		}
	})
}

// Here the designs really do fail: the first twelve, and the controls that repeat them, go on working.
func TestFailuresAreNoConvergence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		working := map[float64]bool{}
		result := mustRun(t, configOf("auto", problemOf(t, parts(30), plane...), func(in inputs) evaluate.Response {
			if len(working) < 12 {
				working[in.get("x")] = true
			}
			if !working[in.get("x")] {
				return evaluate.Response{Error: "mesh failed"}
			}
			return evaluate.Response{Objective: bowl(in).Objective}
		}, 80))
		if result.Stop != optimize.BudgetSpent || len(result.Failures()) < 60 || result.Converged() {
			t.Errorf("stopped as %s with %d failures, and converged is %v", result.Stop, len(result.Failures()), result.Converged())
		}
	})
}
