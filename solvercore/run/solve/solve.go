// Package solve carries out a SolveJob. The engines' sides are in milp.go and shop.go, which see only a [request].
package solve

import (
	"context"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/parts"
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
	work
}

// work is the rest of a job, once Load has chosen it.
type work interface {
	Run(context.Context, kind.Storage) (kind.Verdict, error)
	Describe() (string, float64)
	Distrust(context.Context, *results.Stored) string
}

var _ kind.Auditor = (*job)(nil)

// New returns the job of a SolveJob.
func New(env kind.Env, resource *v1alpha1.SolveJob) kind.Job {
	return &job{env: env, resource: resource}
}

func (j *job) Load(ctx context.Context) error {
	spec := &j.resource.Spec
	preloadEngine(spec)
	if limit := spec.TimeLimit.Or(0); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit+fetchGrace)
		defer cancel()
	}
	var file *store.File
	var generated problem.Problem
	var err error
	switch series := spec.Model.Generate; {
	case series == nil:
		file = new(store.File)
		*file, err = j.env.Inputs.File(ctx, modelField, &spec.Model)
	case series.Count > 1:
		err = input.Errorf("%s.generate.count: a SolveJob solves one instance", modelField)
	default:
		generated, err = problem.FirstGenerated(j.env.Inputs, modelField, &spec.Model)
	}
	if err != nil {
		return err
	}
	modelDigest := j.env.Inputs.Digest()
	shared, err := loadCommon(ctx, j.env, spec)
	if err != nil {
		return err
	}
	one := newModelJob(j.env, j.resource, shared, modelDigest)
	j.work = one
	if file == nil {
		return one.accept(generated)
	}
	return one.read(ctx, *file)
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
