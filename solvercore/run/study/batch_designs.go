package study

import (
	"cmp"
	"context"
	"os"

	"github.com/espalier-ops/espalier/solvercore/batch"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const defaultGridLevels = 3

func (j *batchJob) loadDesigns(ctx context.Context) (err error) {
	switch {
	case j.spec.Designs != nil:
		j.designsFile, err = j.env.Inputs.File(ctx, "spec.designs", j.spec.Designs)
	case j.spec.Sample != nil:
		j.space, err = loadSpace(ctx, j.env, "spec", &j.spec.DesignSpace, j.evaluator.problem)
	}
	return err
}

// openDesigns also gives the inputs' names, and a function to call when the designs are no longer needed.
func (j *batchJob) openDesigns() (designs batch.Designs, inputs []string, release func(), err error) {
	if j.space != nil {
		designs, err = j.sample()
		return designs, j.space.Names(), func() {}, err
	}
	file, err := os.Open(j.designsFile.Path)
	if err != nil {
		return nil, nil, nil, err
	}
	listed, err := batch.ReadListed(j.designsFile.Name, file, j.spec.Seed)
	if err != nil {
		file.Close()
		return nil, nil, nil, err
	}
	builtin := space.Space{Catalog: j.evaluator.problem.Catalog, Variables: j.evaluator.problem.Variables}
	listed.Respell(builtin.Names())
	return listed, listed.Inputs(), func() { file.Close() }, nil
}

func (j *batchJob) sample() (batch.Designs, error) {
	sample, sampler := j.spec.Sample, batch.LatinHypercube
	switch sample.Method {
	case "grid":
		return batch.Grid(j.space, int(cmp.Or(sample.Levels, defaultGridLevels)), j.spec.Seed)
	case "sobol":
		sampler = batch.Sobol
	}
	return batch.Sample(j.space, sampler, int(sample.Count), int(cmp.Or(sample.RowsPerPoint, 1)), j.spec.Seed)
}

// checkTableFits refuses a table that may be too large for a ConfigMap, before any work. The inputs' size
// is measured on the first design; that of the outputs is not known yet, so it has an allowance.
func (j *batchJob) checkTableFits(designs batch.Designs) error {
	const outputBytes, trajectoryBytes = 320, 600 << 10
	first, err := designs.Request(0)
	if err != nil {
		return err
	}
	rowBytes := outputBytes
	for _, value := range first.Inputs {
		rowBytes += len(space.Format(value)) + 1
	}
	bytes := int64(rowBytes) * int64(designs.Len())
	if j.evaluator.problem.Replay != nil {
		bytes += trajectoryBytes
	}
	return j.env.Room.Check(bytes)
}
