package study

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/optimize"
	"github.com/espalier-ops/espalier/solvercore/optimize/auto"
	"github.com/espalier-ops/espalier/solvercore/optimize/mdpso"
	"github.com/espalier-ops/espalier/solvercore/optimize/navco"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// The search methods.
const (
	methodAuto  = "auto"
	methodNavCo = "navco"
	methodMDPSO = "mdpso"
)

const (
	defaultAutoEvaluations, defaultSwarmEvaluations = 300, 10_100
	// builtinCommitInterval lets a built-in's results be stored together. It can answer faster than a disk can sync.
	builtinCommitInterval = 200 * time.Millisecond
)

// optimizeJob carries out an OptimizeRun.
type optimizeJob struct {
	env      kind.Env
	spec     *v1alpha1.OptimizeRunSpec
	report   *v1alpha1.OptimizeReport
	builtins []evaluate.Builtin
	// spread says that the manager will run SimulationBatches for this search.
	spread bool

	evaluator loadedEvaluator
	problem   search.Problem
	start     optimize.Start
	method    string
	// recommender is the one that the spec names, and navco the method if it is in use. Either may be nil.
	recommender *navco.Recommender
	navco       *navco.Search
	// nextSummary is when the report may next take the figures that cost a pass over the history.
	nextSummary time.Time
	// outage is the error that the search is waiting out, if any.
	outage string
}

var _ kind.Auditor = (*optimizeJob)(nil)

// NewOptimize returns the job of an OptimizeRun. With spread, a SimulationBatch evaluates its designs.
func NewOptimize(env kind.Env, resource *v1alpha1.OptimizeRun, builtins []evaluate.Builtin, spread bool) kind.Job {
	return &optimizeJob{env: env, spec: &resource.Spec, report: &resource.Status.OptimizeReport, builtins: builtins, spread: spread}
}

func (j *optimizeJob) Load(ctx context.Context) (err error) {
	j.problem.Goal = goalOf(j.spec.Goal)
	if j.evaluator, err = loadEvaluator(ctx, j.env, j.builtins, evaluatorSpec{&j.spec.Evaluator, j.spec.Pod, j.problem.Goal}); err != nil {
		return err
	}
	if j.problem.Space, err = loadSpace(ctx, j.env, "spec", &j.spec.DesignSpace, j.evaluator.problem); err != nil {
		return err
	}
	for i := range j.spec.StartFrom {
		if err := loadEvaluations(ctx, j.env, fmt.Sprintf("spec.startFrom[%d]", i), &j.spec.StartFrom[i], j.problem, &j.start); err != nil {
			return err
		}
	}
	j.method = cmp.Or(j.spec.Method, methodAuto)
	if j.spec.Policy == nil && j.spec.PolicyRef == nil {
		return nil
	}
	j.method = cmp.Or(j.spec.Method, methodNavCo)
	if j.method != methodNavCo {
		return input.Errorf("spec: a recommender is for method navco; to give %s the same data, name it in startFrom", j.method)
	}
	return j.loadRecommender(ctx)
}

func (j *optimizeJob) loadRecommender(ctx context.Context) error {
	file, err := j.env.PolicyFile(ctx, &j.spec.PolicyUse)
	if err != nil || file == nil {
		return err
	}
	data, err := inputs.ReadUpTo(*file, navco.MaxFileBytes)
	if err != nil {
		return err
	}
	model, err := navco.Decode(file.Name, data)
	if err == nil {
		j.recommender, err = model.For(j.problem.Space)
	}
	return err
}

func (j *optimizeJob) Run(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	defer j.evaluator.Close()
	budget := cmp.Or(int(j.spec.MaxEvaluations), defaultSwarmEvaluations)
	if j.method == methodAuto {
		budget = cmp.Or(int(j.spec.MaxEvaluations), defaultAutoEvaluations)
	}
	if err := j.env.Room.Check(j.exportBytes(budget, evaluate.Response{})); err != nil {
		return kind.Verdict{}, err
	}
	j.env.Status.Update(func() { *j.report = v1alpha1.OptimizeReport{Method: j.method, MaxEvaluations: int32(budget)} })
	j.evaluator.keepFiles(j.journal(storage).Sub(filesFolder), j.problem.Goal)
	config := j.config(storage, budget)
	// Only an answer shows how wide the table will be.
	searching, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	config.Progress = func(result *optimize.Result) {
		j.observe(result)
		if best := result.History.Best; best != nil {
			if err := j.env.Room.Check(j.exportBytes(budget, best.Response)); err != nil {
				refuse(err)
			}
		}
	}
	j.noteOtherJournals(ctx, storage)
	result, err := optimize.Run(searching, config)
	if refusal := context.Cause(searching); input.IsError(refusal) {
		return kind.Verdict{}, refusal
	} else if result == nil {
		return kind.Verdict{}, err
	}
	for _, note := range result.Notes {
		j.env.Status.Note("%s", note)
	}
	j.nextSummary = time.Time{}
	j.observe(result)
	if err != nil && ctx.Err() == nil {
		return kind.Verdict{}, err
	}
	return j.finish(ctx, storage, result)
}

func (j *optimizeJob) config(storage kind.Storage, budget int) optimize.Config {
	workers, pods := max(int(j.spec.Workers), 1), max(int(j.spec.Pods), 1)
	config := optimize.Config{
		Problem: j.problem, NewMethod: j.newMethod, Start: j.start, Seed: j.spec.Seed,
		Batcher:        j.batcher(storage, evaluate.Workers{Evaluator: j.evaluator, Count: workers}),
		MaxEvaluations: budget, Target: j.spec.Target, Noisy: j.spec.Noisy,
		BatchSize: int(j.spec.BatchSize), Workers: min(workers*pods, maxBatchSize),
		Journal: j.journal(storage), OutageLimit: j.spec.Evaluator.OutageLimit.Or(0),
		BackingOff: func(cause string) { j.env.Status.Update(func() { j.outage = cause }) },
	}
	if j.spec.Evaluator.Builtin != "" {
		config.CommitInterval = builtinCommitInterval
	}
	// Each pod has a design to spare, so that a free worker need not wait for a proposal.
	switch {
	case j.spec.Asynchronous && j.spread:
		config.InFlight = pods * (workers + 1)
	case j.spec.Asynchronous && workers > 1:
		config.InFlight = workers + 1
	}
	return config
}

// maxBatchSize is the schema's limit on spec.batchSize.
const maxBatchSize = 1024

const journalsFolder = "journals"

// journalName identifies the problem. What may change without losing history stays out of it: the
// budget, the workers, the time limit, the catalogue's rows, the rules, the named objectives and constraints, and startFrom.
func (j *optimizeJob) journalName() string {
	particles := ptr.Deref(j.spec.Swarm, v1alpha1.SwarmSettings{}).Particles
	return digestOfValues(j.evaluator.digest, j.problem.Variables, j.spec.Direction == "maximize", j.method, particles, j.spec.NavCo, j.spec.Seed, j.spec.RunID)[:16]
}

func (j *optimizeJob) journal(storage kind.Storage) *store.Dir {
	return storage.Home.Sub(journalsFolder, j.journalName())
}

// noteOtherJournals explains a fresh start to someone who expected a resume. A store's fault shows up when the journal is read.
func (j *optimizeJob) noteOtherJournals(ctx context.Context, storage kind.Storage) {
	names, _ := storage.Home.Sub(journalsFolder).List(ctx, "")
	own := j.journalName()
	if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return path.Dir(name) == own }) {
		j.env.Status.Note("earlier evaluations are not reused, since the evaluator, its files, the variables, direction, method, seed or runID differ; startFrom can take their %s", EvaluationsFile)
	}
}

func (j *optimizeJob) newMethod() search.Method {
	given := ptr.Deref(j.spec.Swarm, v1alpha1.SwarmSettings{})
	swarm := mdpso.Settings{Seed: j.spec.Seed, Particles: int(given.Particles), StallIterations: int(given.StallIterations)}
	switch j.method {
	case methodAuto:
		return auto.New(j.problem, j.spec.Seed)
	case methodMDPSO:
		return mdpso.New(j.problem, swarm)
	}
	spec := ptr.Deref(j.spec.NavCo, v1alpha1.NavCoSettings{})
	settings := navco.Settings{
		Swarm: swarm, Contexts: int(spec.Contexts), SubgraphRows: int(spec.SubgraphRows),
		Training: trainingOf(spec.RecommenderSettings, j.spec.Seed),
	}
	if j.recommender != nil {
		settings.Ranker = j.recommender
	}
	isFirst := j.navco == nil
	j.navco = navco.New(j.problem, settings)
	if needed := j.navco.TrainingEvaluations() - len(j.start.Evaluated); isFirst && needed >= int(j.report.MaxEvaluations) {
		j.env.Status.Note("navco's training set takes up to %d evaluations, which leaves none for its search; lower navco.contexts, raise maxEvaluations, or use method auto", needed)
	}
	return j.navco
}
