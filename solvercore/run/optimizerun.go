package run

import (
	"cmp"
	"context"
	"fmt"
	"io"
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
	"github.com/espalier-ops/espalier/solvercore/space"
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
	*attempt
	spec   *v1alpha1.OptimizeRunSpec
	report *v1alpha1.OptimizeReport

	evaluator loadedEvaluator
	problem   search.Problem
	start     optimize.Start
	method    string
	// recommender is the one that the spec names, and navco the method if it is in use. Either may be nil.
	recommender *navco.Recommender
	navco       *navco.Search
}

func (j *optimizeJob) load(ctx context.Context) (err error) {
	if j.evaluator, err = j.loadEvaluator(ctx, &j.spec.Evaluator); err != nil {
		return err
	}
	designs, err := j.loadSpace(ctx, "spec", &j.spec.DesignSpace, j.evaluator.problem)
	if err != nil {
		return err
	}
	j.problem = problemOf(designs, j.spec.Goal)
	for i := range j.spec.StartFrom {
		if err := j.loadEvaluations(ctx, fmt.Sprintf("spec.startFrom[%d]", i), &j.spec.StartFrom[i], designs, &j.start); err != nil {
			return err
		}
	}
	j.method = cmp.Or(j.spec.Method, methodAuto)
	if j.spec.Policy == nil && j.spec.PolicyRef == nil {
		return nil
	}
	if j.method = cmp.Or(j.spec.Method, methodNavCo); j.method != methodNavCo {
		return input.Errorf("spec: a recommender is for method navco; to give %s the same data, name it in startFrom", j.method)
	}
	return j.loadRecommender(ctx)
}

func problemOf(designs *space.Space, goal v1alpha1.Goal) search.Problem {
	return search.Problem{Space: designs, Maximize: goal.Direction == "maximize", Tolerance: cmp.Or(goal.EqualityTolerance, evaluate.DefaultTolerance)}
}

// loadEvaluations adds a table of evaluations to start. Of a folder it reads the CSV files, so a result's folder will do.
func (a *attempt) loadEvaluations(ctx context.Context, field string, source *v1alpha1.Source, within *space.Space, start *optimize.Start) error {
	files, err := a.inputFiles(ctx, field, source)
	if err != nil {
		return err
	}
	tables := 0
	for _, file := range files {
		if len(files) > 1 && path.Ext(file.Base) != ".csv" {
			continue
		}
		tables++
		outside, err := readFile(file, func(r io.Reader) ([]int, error) { return start.Read(within, file.Name, r) })
		if err != nil {
			return err
		}
		if len(outside) > 0 {
			a.note("%s: %d rows are left out, the first on line %d: they match no row of the catalogue, or lie outside the bounds", file.Name, len(outside), outside[0])
		}
	}
	if tables == 0 {
		return input.Errorf("%s: none of its %d files is a .csv file", field, len(files))
	}
	return nil
}

func (j *optimizeJob) loadRecommender(ctx context.Context) error {
	file, err := j.policyFile(ctx)
	if err != nil || file == nil {
		return err
	}
	data, err := readFile(*file, func(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, navco.MaxFileBytes)) })
	if err != nil {
		return err
	}
	model, err := navco.Decode(file.Name, data)
	if err == nil {
		j.recommender, err = model.For(j.problem.Space)
	}
	return err
}

func (j *optimizeJob) execute(ctx context.Context) (verdict, error) {
	defer j.evaluator.Close()
	budget := cmp.Or(int(j.spec.MaxEvaluations), defaultSwarmEvaluations)
	if j.method == methodAuto {
		budget = cmp.Or(int(j.spec.MaxEvaluations), defaultAutoEvaluations)
	}
	if err := j.checkFits(j.exportBytes(budget, evaluate.Response{})); err != nil {
		return verdict{}, err
	}
	j.update(func() { *j.report = v1alpha1.OptimizeReport{Method: j.method, MaxEvaluations: int32(budget)} })
	workers := max(int(j.spec.Workers), 1)
	config := optimize.Config{
		Problem: j.problem, Method: j.newMethod, Start: j.start, Seed: j.spec.Seed,
		Batcher:        j.spread(evaluate.Workers{Evaluator: j.evaluator, Count: workers}, j.evaluator.digest, &j.report.Batch),
		MaxEvaluations: budget, Target: j.spec.Target,
		BatchSize: int(j.spec.BatchSize), Workers: min(workers*max(int(j.spec.Pods), 1), maxBatchSize),
		Journal: j.journal(),
	}
	// Only an answer shows how wide the table will be.
	searching, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	config.Progress = func(result *optimize.Result) {
		if j.observe(result); result.History.Best != nil {
			if err := j.checkFits(j.exportBytes(budget, result.History.Best.Response)); err != nil {
				refuse(err)
			}
		}
	}
	if j.spec.Evaluator.Builtin != "" {
		config.CommitInterval = builtinCommitInterval
	}
	j.noteOtherJournals(ctx)
	result, err := optimize.Run(searching, config)
	if refusal := context.Cause(searching); input.IsError(refusal) {
		return verdict{}, refusal
	} else if result == nil {
		return verdict{}, err
	}
	for _, note := range result.Notes {
		j.note("%s", note)
	}
	j.observe(result)
	if err != nil && ctx.Err() == nil {
		return verdict{}, err
	}
	return j.finish(ctx, result)
}

// maxBatchSize is the schema's limit on spec.batchSize.
const maxBatchSize = 1024

const journalsFolder = "journals"

// journalName identifies the problem. What may change without losing history stays out of it: the
// budget, the workers, the time limit, the catalogue's rows and startFrom.
func (j *optimizeJob) journalName() string {
	particles := ptr.Deref(j.spec.Swarm, v1alpha1.SwarmSettings{}).Particles
	return digestOfValues(j.evaluator.digest, j.problem.Variables, j.problem.Maximize, j.method, particles, j.spec.NavCo, j.spec.Seed, j.spec.RunID)[:16]
}

func (j *optimizeJob) journal() *store.Dir { return j.home.Sub(journalsFolder, j.journalName()) }

// noteOtherJournals explains a fresh start to someone who expected a resume. A store's fault shows up when the journal is read.
func (j *optimizeJob) noteOtherJournals(ctx context.Context) {
	names, _ := j.home.Sub(journalsFolder).List(ctx, "")
	own := j.journalName()
	if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return path.Dir(name) == own }) {
		j.note("earlier evaluations are not reused, since the evaluator, its files, the variables, direction, method, seed or runID differ; startFrom can take their %s", EvaluationsFile)
	}
}

func (j *optimizeJob) newMethod(batchSize int) search.Method {
	given := ptr.Deref(j.spec.Swarm, v1alpha1.SwarmSettings{})
	swarm := mdpso.Settings{Seed: j.spec.Seed, Particles: int(given.Particles), StallIterations: int(given.StallIterations)}
	switch j.method {
	case methodAuto:
		return auto.New(j.problem, j.spec.Seed, batchSize)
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
	j.navco = navco.New(j.problem, settings)
	if needed := j.navco.TrainingEvaluations() - len(j.start.Evaluated); needed >= int(j.report.MaxEvaluations) {
		j.note("navco's training set takes up to %d evaluations, which leaves none for its search; lower navco.contexts, raise maxEvaluations, or use method auto", needed)
	}
	return j.navco
}
