// Package train carries out a TrainJob that learns a solving policy.
package train

import (
	"context"
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/memory"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/recognise"
	"github.com/espalier-ops/espalier/solvercore/nn/device"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/methods"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
	"github.com/espalier-ops/espalier/solvercore/policy/train"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
	"github.com/espalier-ops/espalier/solvercore/task"
	"github.com/espalier-ops/espalier/solvercore/task/pods"
)

// podsFolder lies among the checkpoints, and is where the pods meet.
const podsFolder = "pods"

type job struct {
	env    kind.Env
	spec   *v1alpha1.TrainJobSpec
	report *v1alpha1.TrainReport
	// moreInstances are URIs that add to the spec's instances.
	moreInstances []string

	instances train.Instances
	// shop is set once the family has turned out to need no policy.
	shop *recognise.Relaxation
}

// New returns the job of a TrainJob. MoreInstances are URIs that add to its instances.
func New(env kind.Env, resource *v1alpha1.TrainJob, moreInstances []string) kind.Job {
	return &job{env: env, spec: &resource.Spec, report: &resource.Status.TrainReport, moreInstances: moreInstances}
}

func (j *job) Load(ctx context.Context) (err error) {
	if err := device.Request(j.spec.Device).Available(); err != nil && j.env.Shard.Index == 0 { // only the leader fits a network
		return err
	}
	source := &j.spec.Branching.Instances
	if source.Generate != nil {
		j.instances, err = generatedInstances(j.env, source)
		return err
	}
	sources := []*v1alpha1.Source{source}
	for _, uri := range j.moreInstances {
		sources = append(sources, &v1alpha1.Source{URI: uri})
	}
	j.instances, err = storedInstances(ctx, j.env.Inputs, instancesField, sources, j.env.Status.Note)
	return err
}

// train runs the training on this process's threads, and those of any other pods.
func (j *job) train(ctx context.Context, storage kind.Storage, inService *policy.Policy) (*policy.Policy, learn.Report, error) {
	spec := methods.Spec{Name: j.spec.Branching.Method, NetworkLevels: int(j.spec.Branching.NetworkLevels)}
	method, err := spec.Method()
	if err != nil {
		return nil, learn.Report{}, err
	}
	options := train.Options{
		Method:         method,
		Solver:         engines.Auto.Only(j.spec.Branching.Engine),
		Budget:         j.spec.Budget.Or(train.DefaultBudget),
		GapLimit:       j.spec.Branching.GapLimit,
		Threads:        kind.Threads(j.spec.Threads),
		Device:         device.Request(j.spec.Device),
		Seed:           j.spec.Seed,
		Progress:       j.observe,
		Checkpoints:    storage.Checkpoints,
		InService:      inService,
		MaxPolicyBytes: int(j.env.Room),
		Scratch:        j.env.Inputs.Scratch,
	}
	if len(options.Solver.Engines) > 1 && !method.KeepAll {
		if j.shop, err = shopOfFamily(ctx, j.instances, options); err != nil {
			return nil, learn.Report{}, err
		} else if j.shop != nil {
			learned, report := withoutPolicy(j.shop, j.instances, options)
			return learned, report, nil
		}
	}
	if err := spec.Upgrade(ctx, j.instances, options); err != nil {
		return nil, learn.Report{}, err
	}
	local := j.newLocal()
	defer local.Close()
	options.Executor, options.Spent = local, time.Since(j.env.Started)
	if j.env.Shard.Count > 1 {
		leader := pods.NewExecutor(local, storage.Checkpoints.Sub(podsFolder), 0)
		defer func() {
			leader.Close()
			j.env.Status.Note("the other pods did %d of this attempt's tasks", leader.Helped())
		}()
		options.Executor = leader
	}
	return train.Train(ctx, j.instances, options)
}

func (j *job) newLocal() *task.Local {
	runner := &task.Runner{Solver: engines.Auto, Load: j.instances.Load, MemoryBytes: memory.Default()}
	return task.NewLocal(runner, kind.Threads(j.spec.Threads))
}

// help solves for the leading pod until that has stored the policy. The folder that they share is named after the
// instances' digest, so a pod that has read another history gets no tasks.
func (j *job) help(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	local := j.newLocal()
	defer local.Close()
	helper := pods.Helper{
		Dir: storage.Checkpoints.Sub(podsFolder), Executor: local, Reader: methods.TaskReader(engines.Auto),
		Finished: func(ctx context.Context) bool { return results.IsComplete(ctx, storage.Run, j.env.Inputs.Digest()) },
	}
	if err := helper.Work(ctx); err != nil {
		return kind.Verdict{}, err
	}
	done := kind.ShardDone()
	done.Message = "the training has ended"
	return done, nil
}

func (j *job) Run(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	if j.env.Shard.Index > 0 {
		return j.help(ctx, storage)
	}
	inService, file, err := j.policyInService(ctx)
	if input.IsError(err) { // it is gone or damaged, so there is nothing left to protect
		j.env.Status.Note("the new policy was not compared with the one in service: %v", err)
	} else if err != nil {
		return kind.Verdict{}, err
	}
	learned, report, err := j.train(ctx, storage, inService)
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
	} else if j.shop != nil {
		ending.Reason = "JobShop"
	} else if report.NeverBranches && len(report.Parts) == 0 {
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
	decoded, err := parts.Reader(engines.Auto).Decode(file.Name, data)
	return decoded, data, err
}

func (j *job) observe(progress train.Progress) {
	j.env.Status.Update(func() {
		j.report.Stage, j.report.Device = string(progress.Stage), progress.Device
		j.report.Samples, j.report.Epochs = int64(progress.Samples.Total()), int32(len(progress.Epochs))
		j.report.Seconds = kind.Rounded(progress.Elapsed.Seconds(), 0)
		if progress.Test != nil {
			j.report.Accuracy = kind.Rounded(progress.Test.At1, 3)
		} else if epochs := progress.Epochs; len(epochs) > 0 {
			j.report.Accuracy = kind.Rounded(epochs[len(epochs)-1].Validation.At1, 3)
		}
	})
}

func finalTrainReport(report learn.Report) v1alpha1.TrainReport {
	final := v1alpha1.TrainReport{
		Stage: string(learn.Done), Samples: int64(report.Samples.Total()), Epochs: int32(len(report.Epochs)),
		Device: report.Device, Parts: report.Parts, Seconds: kind.Rounded(report.Seconds, 1),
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
	spent, budget := ptr.Deref(j.report.Seconds, 0), j.spec.Budget.Or(train.DefaultBudget).Seconds()
	text := fmt.Sprintf("%s, at %.0f of %.0f s", j.report.Stage, spent, budget)
	if j.report.Samples > 0 {
		text += fmt.Sprintf(": %d samples", j.report.Samples)
	}
	if j.report.Accuracy != nil {
		text += fmt.Sprintf(", %d epochs, accuracy %.1f%%", j.report.Epochs, 100**j.report.Accuracy)
	}
	if j.report.Device != "" {
		text += ", on " + j.report.Device
	}
	return text, spent / budget
}
