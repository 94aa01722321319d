package report

import (
	"strings"
	"testing"
)

const bracketTable = `evaluation,seed,steel,width,objective,feasible,constraint_1,metric_mass,metric_stress,error
1,0,C45,10,5,false,-1,5,52,
2,0,C45,20,7,true,-1,7,39,
3,0,C45,20.1,7.1,true,-1,7.1,38,
4,0,S355,20.1,7.5,true,-1,7.5,30,
5,0,C45,30,9,false,2,9,41,
6,0,C45,50,,false,,,,mesh failed
`

func TestAStudysPageNamesItsOutputsAndCountsInfeasibleDesigns(t *testing.T) {
	const details = `{"goal": {"limits": [{"metric": "stress", "max": 40}]}, "labels": {"constraints": ["buckling"]}}`
	for _, kind := range []string{"OptimizeRun", "SimulationBatch"} {
		page := render(t, map[string]string{RecordFile: `{"kind": "` + kind + `", "details": ` + details + `}`, EvaluationsFile: bracketTable})
		wantInPage(t, page,
			"3 feasible, 2 infeasible and 1 failed", "The lowest feasible mass is 7, in evaluation 2",
			"<td>stress ≤ 40<td>2<td>39", "<td>buckling ≤ 0<td>1<td>-1",
			"<th>evaluation<th>2<th>4<th>5<th>1</thead>", // the third is a near copy of the second
			"<td>feasible<td>yes<td>yes<td>no<td>no")
		if strings.Count(plain(page), "<td>mass<td>7<") != 1 {
			t.Errorf("a %s does not show the objective once, by its name", kind)
		}
	}
}

func TestAStudyWithNoFeasibleDesignSaysWhatTheNearestBreaks(t *testing.T) {
	page := render(t, map[string]string{
		RecordFile:      `{"kind": "OptimizeRun", "details": {"goal": {"limits": [{"metric": "stress", "min": 5, "max": 20}]}}}`,
		EvaluationsFile: strings.ReplaceAll(bracketTable, "true", "false"),
	})
	wantInPage(t, page, "No design is feasible. The nearest is evaluation 4, which breaks 5 ≤ stress ≤ 20.")
}
