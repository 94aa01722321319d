// Package solve carries out a SolveJob. The engines' sides are in milp.go and shop.go, which see only a [request].
package solve

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
	"github.com/espalier-ops/espalier/solvercore/run/history"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// fetchGrace is how far a slow source may take a solve past its time limit.
const fetchGrace = 30 * time.Second

const modelField = "spec.model"

// job is a SolveJob before its model is known.
type job struct {
	env      kind.Env
	resource *v1alpha1.SolveJob
	// moreModels are URIs that add to the spec's model.
	moreModels []string

	listings []*store.Listing
	// release ends the context of the listings, and stopClock keeps the time limit from doing so.
	release, stopClock func()
	// history is where spec.history is, or empty.
	history string
	work
}

// work is the rest of a job, once Load has chosen it.
type work interface {
	Run(context.Context, kind.Storage) (kind.Verdict, error)
	Describe() (string, float64)
	Distrust(context.Context, *results.Stored) string
	// solved lists the models that a good result has solutions for.
	solved(ctx context.Context, home *store.Dir, stored *results.Stored) ([]history.Solved, error)
}

var (
	_ kind.Auditor  = (*job)(nil)
	_ kind.Archiver = (*job)(nil)
	_ kind.Pruner   = (*job)(nil)
)

// New returns the job of a SolveJob. MoreModels are URIs that add to its model.
func New(env kind.Env, resource *v1alpha1.SolveJob, moreModels []string) kind.Job {
	return &job{env: env, resource: resource, moreModels: moreModels, release: func() {}, stopClock: func() {}}
}

func (j *job) Load(ctx context.Context) (err error) {
	spec := &j.resource.Spec
	preloadEngine(spec)
	if spec.History != nil {
		if j.history, err = j.env.Inputs.Locate("spec.history", spec.History.URI); err != nil {
			return err
		}
	}
	// A store that is opened now keeps this context, so it has no deadline. It ends only if the fetching takes too long.
	fetching, cancel := context.WithCancel(ctx)
	j.release = cancel
	if limit := spec.TimeLimit.Or(0); limit > 0 {
		slow := time.AfterFunc(limit+fetchGrace, cancel)
		defer slow.Stop()
		j.stopClock = func() { slow.Stop() }
	}
	err = j.load(fetching)
	if err != nil && fetching.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("the inputs were not fetched within the time limit: %w", err)
	}
	return err
}

// load chooses the work.
func (j *job) load(ctx context.Context) error {
	if j.resource.Spec.Model.Generate != nil {
		return j.loadGenerated(ctx)
	}
	if err := j.list(ctx); err != nil {
		return err
	}
	if len(j.listings) == 1 && !j.listings[0].IsFolder {
		return j.loadFile(ctx, j.listings[0].Entries[0])
	}
	j.stopClock() // the time limit is each model's own
	return j.loadFolder(ctx)
}

func (j *job) list(ctx context.Context) error {
	sources := []*v1alpha1.Source{&j.resource.Spec.Model}
	for _, uri := range j.moreModels {
		sources = append(sources, &v1alpha1.Source{URI: uri})
	}
	for _, source := range sources {
		listing, err := j.env.Inputs.List(ctx, modelField, source)
		if input.IsError(err) && len(sources) > 1 {
			listing = unreadable(source.URI, err)
		} else if err != nil {
			return err
		}
		j.listings = append(j.listings, listing)
		folder, _ := j.env.Inputs.Locate(modelField, source.URI) // List has reported any fault
		if inside := store.Within(folder, j.history); listing.IsFolder && inside != "" {
			listing.Entries = slices.DeleteFunc(listing.Entries, func(entry store.Entry) bool { return strings.HasPrefix(entry.Base, inside+"/") })
		}
	}
	return nil
}

func (j *job) loadGenerated(ctx context.Context) error {
	source := &j.resource.Spec.Model
	if source.Generate.Count > 1 {
		return input.Errorf("%s.generate.count: a SolveJob solves one instance", modelField)
	}
	generated, err := problem.FirstGenerated(j.env.Inputs, modelField, source)
	if err != nil {
		return err
	}
	one, err := j.loadOne(ctx)
	if err == nil && j.history != "" {
		one.file, err = problem.GeneratedFile(j.env.Inputs, source.Generate)
	}
	if err != nil {
		return err
	}
	return one.accept(generated)
}

func (j *job) loadFile(ctx context.Context, entry store.Entry) error {
	file, err := entry.Fetch(ctx)
	if err != nil {
		return err
	}
	j.env.Inputs.AddDigest(file.SHA256)
	one, err := j.loadOne(ctx)
	if err != nil {
		return err
	}
	one.file = file
	if j.resource.Spec.Model.Inline != "" {
		one.file.Base = j.resource.Name
	}
	return one.read(ctx, file)
}

// loadOne follows the digest of a single model.
func (j *job) loadOne(ctx context.Context) (*modelJob, error) {
	modelDigest := j.env.Inputs.Digest()
	shared, err := loadCommon(ctx, j.env, &j.resource.Spec)
	one := newModelJob(j.env, j.resource, shared, modelDigest)
	j.work = one
	return one, err
}

func (j *job) loadFolder(ctx context.Context) error {
	members, skipped, err := membersOf(j.listings)
	if err != nil {
		return err
	}
	if j.env.Deliver != nil && len(members) > 1 {
		return input.Errorf("one file cannot take the solutions of %d models; name a folder for them, such as solutions/", len(members))
	}
	j.work, err = newFolderJob(ctx, j.env, j.resource, members, skipped)
	return err
}

func (j *job) Run(ctx context.Context, storage kind.Storage) (kind.Verdict, error) {
	if j.history != "" && j.env.Shard.Index == 0 {
		if err := history.Check(ctx, j.history); err != nil {
			return kind.Verdict{}, err
		}
	}
	if j.env.Shard.Index == 0 && j.env.Shard.Count > 1 {
		defer func() {
			if ctx.Err() == nil {
				_ = storage.Run.Sub(podsFolder).RemoveAll(ctx) // the leader's checkpoint has it all
			}
		}()
	}
	return j.work.Run(ctx, storage)
}

// Archive implements [kind.Archiver].
func (j *job) Archive(ctx context.Context, home *store.Dir, stored *results.Stored) error {
	if j.history == "" {
		return nil
	}
	models, err := j.solved(ctx, home, stored)
	if err != nil {
		return err
	}
	return history.Add(ctx, j.history, models)
}

// Prune implements [kind.Pruner].
func (j *job) Prune(ctx context.Context, home *store.Dir, kept []string) error {
	return pruneModels(ctx, home, kept)
}

// Close releases the sources' stores.
func (j *job) Close() error {
	for _, listing := range j.listings {
		listing.Close()
	}
	j.release()
	return nil
}

// common is what a spec gives beside its models.
type common struct {
	shopOptions plan.Options
	// policy and warmStart may be nil.
	policy    *policy.Policy
	warmStart *store.File
	// digests are those of the shop's tables and of the warm start.
	digests []string
}

// loadCommon must follow the model, whose digest comes first.
func loadCommon(ctx context.Context, env kind.Env, spec *v1alpha1.SolveJobSpec) (loaded common, err error) {
	if loaded.shopOptions, err = loadShopOptions(ctx, env, &spec.ShopSpec); err != nil {
		return loaded, err
	}
	if spec.WarmStart != nil {
		file, err := env.Inputs.File(ctx, "spec.warmStart", spec.WarmStart)
		if err != nil {
			return loaded, err
		}
		loaded.warmStart, loaded.shopOptions.WarmStart = &file, new(problem.PlanFile(file))
	}
	loaded.digests = env.Inputs.Digests()[1:]
	loaded.policy, err = loadPolicy(ctx, env, spec)
	return loaded, err
}

// loadPolicy returns nil if there is none to use.
func loadPolicy(ctx context.Context, env kind.Env, spec *v1alpha1.SolveJobSpec) (*policy.Policy, error) {
	file, err := env.PolicyFile(ctx, &spec.PolicyUse)
	if err != nil || file == nil {
		return nil, err
	}
	data, err := inputs.ReadUpTo(*file, policy.MaxFileBytes+1)
	if err != nil {
		return nil, err
	}
	return parts.Reader(engines.Auto).Decode(file.Name, data)
}
