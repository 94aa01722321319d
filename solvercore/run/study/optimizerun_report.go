package study

import (
	"encoding/json"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
)

// Caps that keep an OptimizeRun's status small.
const (
	statusCurvePoints = 32
	statusFront       = 32
	statusMetrics     = 32
	statusInputs      = 10
	statusInputBytes  = 6 << 10
	statusErrorBytes  = 1024
	statusNameBytes   = 128
)

// observe updates the report. Once a pass over the history takes a while, it spends at most a twentieth of the time on them.
func (j *optimizeJob) observe(result *optimize.Result) {
	const negligible = time.Millisecond
	start := time.Now()
	if start.Before(j.nextSummary) {
		j.env.Status.Update(func() { j.report.Evaluations, j.outage = new(int32(result.Evaluations)), "" })
		return
	}
	summary := j.summarize(result)
	j.env.Status.Update(func() {
		summary.Batch, summary.MaxEvaluations = j.report.Batch, j.report.MaxEvaluations
		*j.report, j.outage = summary, ""
	})
	if took := time.Since(start); took > negligible {
		j.nextSummary = start.Add(20 * took)
	}
}

func (j *optimizeJob) summarize(result *optimize.Result) v1alpha1.OptimizeReport {
	failures := result.Failures()
	r := v1alpha1.OptimizeReport{
		Method: j.method, Evaluations: new(int32(result.Evaluations)), Failed: int32(len(failures)), Imported: int32(result.Imported),
		StopReason: string(result.Stop), Converged: new(result.Converged()), Noisy: result.History.Noisy,
	}
	if result.Outage != nil {
		r.LastError = clipMiddle(result.Outage.Error(), statusErrorBytes)
	} else if len(failures) > 0 {
		r.LastError = clipMiddle(failures[len(failures)-1].Error, statusErrorBytes)
	}
	if j.method == methodAuto && !j.spec.Asynchronous {
		r.BatchSize = int32(result.BatchSize)
	}
	for _, point := range result.Curve(statusCurvePoints) {
		r.Convergence = append(r.Convergence, v1alpha1.ConvergencePoint{Evaluations: int32(point.Evaluations), Objective: point.Objective})
	}
	if best := result.Best(); best != nil {
		r.Best = j.bestDesign(best)
	}
	if len(j.problem.Aims()) > 1 && len(r.Convergence) > 0 {
		front := result.Front()
		r.Front, r.FrontSize, r.Hypervolume = j.sampleOf(front), int32(len(front)), &r.Convergence[len(r.Convergence)-1].Objective
	}
	if j.navco == nil {
		return r
	}
	if validation, distrusted := j.navco.Report(); validation != nil {
		r.Recommender = &v1alpha1.RecommenderReport{
			SignAccuracy: *kind.Rounded(validation.SignAccuracy, 4), Curl: *kind.Rounded(validation.Curl, 6), Distrusted: int32(distrusted),
		}
	}
	return r
}

func (j *optimizeJob) bestDesign(best *optimize.Estimate) *v1alpha1.BestDesign {
	first := j.problem.Aims()[0]
	design := &v1alpha1.BestDesign{Objective: first.Cost(best.Cost()), Feasible: best.Feasible(), Violation: best.Violation, Evaluation: int32(best.ID())}
	if low, high, known := best.Interval(first); known && kind.Finite(high-low) != nil {
		design.Replicates, design.Interval = int32(best.Replicates), []float64{low, high}
	}
	metrics := map[string]float64{}
	for _, name := range j.problem.Metrics() {
		if name != evaluate.ObjectiveName && len(metrics) < statusMetrics {
			metrics[name], _ = best.Response.Metric(name)
			design.Metrics = metrics
		}
	}
	if inputs, err := json.Marshal(j.problem.Inputs(best.Design)); err == nil && len(inputs) <= statusInputBytes {
		design.Inputs = &runtime.RawExtension{Raw: inputs}
	}
	return design
}

// sampleOf has both ends of the front.
func (j *optimizeJob) sampleOf(front []*optimize.Estimate) []v1alpha1.FrontDesign {
	sample := make([]v1alpha1.FrontDesign, min(len(front), statusFront))
	for i := range sample {
		member := front[i*(len(front)-1)/max(len(sample)-1, 1)]
		sample[i] = v1alpha1.FrontDesign{Evaluation: int32(member.ID()), Objectives: j.objectivesOf(member.Costs)}
	}
	return sample
}

func (j *optimizeJob) objectivesOf(costs []float64) (values []float64) {
	for k, cost := range costs {
		values = append(values, j.problem.Aims()[k].Cost(cost))
	}
	return values
}

func (j *optimizeJob) Describe() (string, float64) {
	done := ptr.Deref(j.report.Evaluations, 0)
	text := fmt.Sprintf("%d evaluations", done)
	if j.report.Failed > 0 {
		text += fmt.Sprintf(" (%d failed)", j.report.Failed)
	}
	name := "best"
	if len(j.spec.Objectives) > 0 {
		name += " " + j.spec.Objectives[0].Metric
	}
	switch best := j.report.Best; {
	case best == nil:
	case !best.Feasible:
		text += fmt.Sprintf(", none feasible; the least violation is %.3g", best.Violation)
	case j.report.Hypervolume != nil:
		text += fmt.Sprintf(", %d on the front, hypervolume %.6g", j.report.FrontSize, *j.report.Hypervolume)
	case best.Interval != nil:
		text += fmt.Sprintf(", %s %.5g ± %.2g as the mean of %d", name, best.Objective, best.Interval[1]-best.Objective, best.Replicates)
	default:
		text += fmt.Sprintf(", %s %.8g", name, best.Objective)
	}
	return text + waitingFor(j.outage), float64(done) / float64(j.report.MaxEvaluations)
}
