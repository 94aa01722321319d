//go:build e2e

package e2e

import (
	"maps"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// factoryWeek solves the manual's plan in a pod, whose image has no time zones of its own.
func factoryWeek(s space) {
	s.kubectl("create", "configmap", "tables", "--from-file=examples/factory")
	week := start[v1alpha1.SolveJob](s, "week", `
 model: {configMap: {name: tables, key: operations.csv}},
 setups: {configMap: {name: tables, key: setups.csv}},
 calendar: {configMap: {name: tables, key: calendar.csv}},
 resources: {configMap: {name: tables, key: resources.csv}},
 now: "2027-01-04 06:00", timeZone: Europe/Berlin`)
	s.awaitOptimum(week, 650)
	files := s.artifacts(week)
	if !strings.Contains(string(files["schedule.csv"]), "2027-01-04") || len(files["schedule.xlsx"]) == 0 {
		s.Errorf("the files are %v, and the schedule is:\n%s", slices.Sorted(maps.Keys(files)), files["schedule.csv"])
	}
}
