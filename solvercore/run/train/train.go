// Package train carries out a TrainJob that learns a solving policy.
package train

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const defaultGeneratedCount = 1000

type job struct {
	env    kind.Env
	spec   *v1alpha1.TrainJobSpec
	report *v1alpha1.TrainReport
	// moreInstances are URIs that add to the spec's instances.
	moreInstances []string

	instances policy.Instances
}

// New returns the job of a TrainJob. MoreInstances are URIs that add to its instances.
func New(env kind.Env, resource *v1alpha1.TrainJob, moreInstances []string) kind.Job {
	return &job{env: env, spec: &resource.Spec, report: &resource.Status.TrainReport, moreInstances: moreInstances}
}

func (j *job) Load(ctx context.Context) (err error) {
	const field = "spec.branching.instances"
	source := &j.spec.Branching.Instances
	var read func(int) (problem.Problem, error)
	if series := source.Generate; series != nil {
		if _, err := problem.FirstGenerated(j.env.Inputs, field, source); err != nil {
			return err
		}
		j.instances.Count = cmp.Or(int(series.Count), defaultGeneratedCount)
		j.instances.Source = strings.Join(strings.Fields(fmt.Sprintf("generated %s %s seed %d", series.Family, series.Size, series.Seed)), " ")
		read = func(i int) (problem.Problem, error) { return problem.Generated(series, i) }
	} else {
		files, err := j.instanceFiles(ctx, field, source)
		if err != nil {
			return err
		}
		j.instances.Count, j.instances.Source = len(files), redact.Addresses(source.URI)
		read = func(i int) (problem.Problem, error) { return problem.Read(files[i], jobshop.Read) }
	}
	j.instances.Digest = j.env.Inputs.Digest()
	j.instances.Load = func(i int) (policy.Instance, error) {
		instance, err := read(i)
		if err != nil {
			return policy.Instance{}, err
		}
		return trainingInstance(instance)
	}
	return nil
}

// instanceFiles reads each file once, so that a broken one is named now and not late in the budget.
func (j *job) instanceFiles(ctx context.Context, field string, source *v1alpha1.Source) ([]store.File, error) {
	var files []store.File
	var skipped []string
	sources := []*v1alpha1.Source{source}
	for _, uri := range j.moreInstances {
		sources = append(sources, &v1alpha1.Source{URI: uri})
	}
	for _, source := range sources {
		models, others, err := j.env.Inputs.Models(ctx, field, source)
		if err != nil {
			return nil, err
		}
		for _, model := range models {
			files = append(files, model.File)
		}
		skipped = append(skipped, others...)
	}
	// A copy in both the training and the test split would flatter the policy.
	seen, all := map[string]bool{}, len(files)
	files = slices.DeleteFunc(files, func(file store.File) bool {
		repeated := seen[file.SHA256]
		seen[file.SHA256] = true
		return repeated
	})
	if len(files) < all {
		j.env.Status.Note("%d of the %d files repeat another, and were left out", all-len(files), all)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	foreign := make([]bool, len(files))
	for i, file := range files {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			_, err := problem.Read(file, jobshop.Read)
			foreign[i] = problem.IsForeign(file, err)
			if foreign[i] {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var models []store.File
	for i, file := range files {
		if foreign[i] {
			skipped = append(skipped, file.Base)
		} else {
			models = append(models, file)
		}
	}
	if skipped != nil {
		j.env.Status.Note("%s", inputs.SkippedNote(skipped))
	}
	return models, nil
}

// trainingInstance gives the model and the start that a solve on SCIP would have.
func trainingInstance(instance problem.Problem) (policy.Instance, error) {
	if instance.Shop == nil {
		return policy.Instance{Name: instance.Name, Model: instance.Model}, nil
	}
	manne, err := jobshop.NewManne(instance.Shop)
	if err != nil {
		return policy.Instance{}, err
	}
	start, err := manne.Start(nil)
	return policy.Instance{Name: instance.Name, Model: manne.Model, Start: start}, err
}

func (j *job) Run(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	inService, file, err := j.policyInService(ctx)
	if input.IsError(err) { // it is gone or damaged, so there is nothing left to protect
		j.env.Status.Note("the new policy was not compared with the one in service: %v", err)
	} else if err != nil {
		return kind.Verdict{}, err
	}
	learned, report, err := policy.Train(ctx, j.instances, policy.Options{
		Method:        policy.Method(j.spec.Branching.Method),
		Budget:        j.spec.Budget.Or(policy.DefaultBudget),
		Began:         j.env.Started,
		NetworkLevels: int(j.spec.Branching.NetworkLevels),
		GapLimit:      j.spec.Branching.GapLimit,
		Threads:       kind.Threads(j.spec.Threads),
		Seed:          j.spec.Seed,
		Progress:      j.observe,
		Checkpoints:   storage.Checkpoints,
		InService:     inService,
		Scratch:       j.env.Inputs.Scratch,
	})
	if err != nil {
		return kind.Verdict{}, err
	}
	if !report.InServiceStays { // one that stays keeps its bytes, and so its digest
		if file, err = learned.Encode(); err != nil {
			return kind.Verdict{}, err
		}
	}
	j.env.Status.Update(func() { *j.report = finalTrainReport(report) })
	ending := kind.Verdict{Reason: "Trained", Message: report.Summary, Details: report}
	if report.InServiceStays {
		ending.Reason = "KeptPolicy"
	} else if report.NeverBranches {
		ending.Reason = "NeverBranches"
	} else if len(report.Parts) == 0 {
		ending.Reason = "NoGain"
	}
	return ending, storage.Result.PublishBytes(ctx, v1alpha1.PolicyFile, file)
}

// policyInService returns nil if this is the first training.
func (j *job) policyInService(ctx context.Context) (*policy.Policy, []byte, error) {
	if j.env.Policy == nil {
		return nil, nil, nil
	}
	file, err := j.env.Inputs.FetchOne(ctx, "status.lastGood", j.env.Policy.Source())
	if err != nil {
		return nil, nil, err
	}
	return readPolicy(file)
}

func readPolicy(file store.File) (*policy.Policy, []byte, error) {
	data, err := inputs.ReadUpTo(file, policy.MaxFileBytes+1)
	if err != nil {
		return nil, nil, err
	}
	decoded, err := policy.Decode(file.Name, data)
	return decoded, data, err
}

func (j *job) observe(progress policy.Progress) {
	j.env.Status.Update(func() {
		j.report.Stage, j.report.Samples, j.report.Epochs = string(progress.Stage), int64(progress.Samples), int32(progress.Epoch)
		j.report.Seconds = kind.Rounded(progress.Elapsed.Seconds(), 0)
		if progress.Epoch > 0 {
			j.report.Accuracy = kind.Rounded(progress.Accuracy, 3)
		}
	})
}

func finalTrainReport(report policy.Report) v1alpha1.TrainReport {
	final := v1alpha1.TrainReport{
		Stage: string(policy.Done), Samples: int64(report.Samples.Total()), Epochs: int32(len(report.Epochs)),
		Parts: report.Parts, Seconds: kind.Rounded(report.Seconds, 1),
	}
	if test := report.Test; test != nil {
		final.Accuracy = kind.Rounded(test.At1, 3)
		final.AccuracyAt = map[string]float64{"1": *final.Accuracy, "3": *kind.Rounded(test.At3, 3), "5": *kind.Rounded(test.At5, 3), "10": *kind.Rounded(test.At10, 3)}
	}
	if gain := report.SpeedUp; gain != nil {
		final.SpeedUp = kind.Significant(gain.Ratio)
		if low, high := kind.Significant(gain.Low), kind.Significant(gain.High); low != nil && high != nil {
			final.SpeedUpInterval = []float64{*low, *high}
		}
	}
	return final
}

func (j *job) Describe() (string, float64) {
	spent, budget := ptr.Deref(j.report.Seconds, 0), j.spec.Budget.Or(policy.DefaultBudget).Seconds()
	text := fmt.Sprintf("%s, at %.0f of %.0f s", j.report.Stage, spent, budget)
	if j.report.Samples > 0 {
		text += fmt.Sprintf(": %d samples", j.report.Samples)
	}
	if j.report.Accuracy != nil {
		text += fmt.Sprintf(", %d epochs, accuracy %.1f%%", j.report.Epochs, 100**j.report.Accuracy)
	}
	return text, spent / budget
}
