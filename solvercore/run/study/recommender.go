package study

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/nn/device"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/navco"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
)

// recommenderJob carries out a TrainJob that learns a design recommender. It takes seconds, so it keeps no checkpoints.
type recommenderJob struct {
	env      kind.Env
	spec     *v1alpha1.TrainJobSpec
	report   *v1alpha1.TrainReport
	builtins []evaluate.Builtin

	history *search.History
	epochs  int
}

// NewRecommender returns the job of a TrainJob that has spec.recommender.
func NewRecommender(env kind.Env, resource *v1alpha1.TrainJob, builtins []evaluate.Builtin) kind.Job {
	return &recommenderJob{env: env, spec: &resource.Spec, report: &resource.Status.TrainReport, builtins: builtins}
}

func (j *recommenderJob) Load(ctx context.Context) (err error) {
	const field = "spec.recommender"
	spec := j.spec.Recommender
	var builtin loadedEvaluator
	if spec.Builtin != "" {
		if builtin, err = loadEvaluator(ctx, j.env, j.builtins, evaluatorSpec{Evaluator: &v1alpha1.Evaluator{Builtin: spec.Builtin}}); err != nil {
			return err
		}
	}
	designs, err := loadSpace(ctx, j.env, field, &spec.DesignSpace, builtin.problem)
	if err != nil {
		return err
	}
	if designs.Catalog.Len() < 2 {
		return input.Errorf("%s: there are no rows to choose between; set builtin, catalog or catalogs", field)
	}
	var stored optimize.Start
	problem := search.Problem{Space: designs, Goal: goalOf(spec.Goal)}
	if err := loadEvaluations(ctx, j.env, field+".evaluations", &spec.Evaluations, problem, &stored); err != nil {
		return err
	}
	j.history = search.NewHistory(problem)
	for _, evaluated := range stored.Evaluated {
		if j.history.Find(evaluated.Design) == nil {
			j.history.Add(evaluated)
		}
	}
	return nil
}

func trainingOf(settings v1alpha1.RecommenderSettings, seed int64) navco.Training {
	return navco.Training{
		Seed: seed, Transform: navco.Transform(settings.Transform), Loss: navco.Loss(settings.Loss),
		CycleWeight: settings.CycleWeight, Epochs: int(settings.Epochs),
	}
}

func (j *recommenderJob) Run(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	start := time.Now()
	training := trainingOf(j.spec.Recommender.RecommenderSettings, j.spec.Seed)
	training.Deadline = start.Add(j.spec.Budget.Or(train.DefaultBudget))
	var fittedOn string
	training.Device, training.Chosen = device.Request(j.spec.Device), func(choice device.Choice) { fittedOn = choice.String() }
	var details report.Recommender
	training.Progress = func(epoch, epochs int, validation navco.Metrics) {
		details.Validations = append(details.Validations, report.Validation{Epoch: epoch, Metrics: validation})
		j.env.Status.Update(func() {
			j.epochs = epochs
			*j.report = v1alpha1.TrainReport{
				Stage: "Training", Samples: int64(len(j.history.Trials)), Epochs: int32(epoch), Device: fittedOn,
				Accuracy: kind.Rounded(validation.SignAccuracy, 4), Curl: kind.Rounded(validation.Curl, 6), Seconds: kind.Rounded(time.Since(start).Seconds(), 1),
			}
		})
	}
	recommender, err := navco.Train(ctx, j.history.Space, j.history.Trials, training)
	if errors.Is(err, navco.ErrNothingToLearn) {
		return kind.Verdict{}, input.Errorf("spec.recommender.evaluations has %d evaluations: %w", len(j.history.Trials), err)
	} else if err != nil {
		return kind.Verdict{}, err
	}
	file, err := recommender.Model().Encode()
	if err != nil {
		return kind.Verdict{}, err
	}
	j.env.Status.Update(func() { j.report.Stage, j.report.Parts = string(learn.Done), []string{"recommender"} })
	return kind.Verdict{Reason: "Trained", Details: details}, storage.Result.PublishBytes(ctx, v1alpha1.PolicyFile, file)
}

func (j *recommenderJob) Describe() (string, float64) {
	text := fmt.Sprintf("%d evaluations, %d epochs, sign accuracy %.1f%%", len(j.history.Trials), j.report.Epochs, 100*ptr.Deref(j.report.Accuracy, 0))
	return text, float64(j.report.Epochs) / float64(max(j.epochs, 1))
}
