// Package problem reads what a solve or a training works on: a MILP or a job shop.
package problem

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// Problem has exactly one of Model and Shop.
type Problem struct {
	Name  string
	Model *milp.Model
	Shop  *jobshop.Shop
	// Plan is set with Shop, and speaks of it in the user's names and units.
	Plan *plan.Plan
}

// PlanFile presents a fetched file to the reader of plans.
func PlanFile(file store.File) plan.File {
	return plan.File{Name: file.Name, Open: func() (io.ReadCloser, error) { return os.Open(file.Path) }}
}

// Read tells a MILP from a job shop by content.
func Read(file store.File, shopOptions plan.Options) (Problem, error) {
	return read(context.Background(), file, shopOptions)
}

// ReadUntil is [Read], but returns the context's cause as soon as that ends. The parser stops at its next read.
func ReadUntil(ctx context.Context, file store.File, shopOptions plan.Options) (Problem, error) {
	var parsed Problem
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		parsed, err = read(ctx, file, shopOptions)
	}()
	select {
	case <-done:
		if err == nil || ctx.Err() == nil {
			return parsed, err
		}
	case <-ctx.Done():
	}
	return Problem{}, context.Cause(ctx)
}

func read(ctx context.Context, file store.File, shopOptions plan.Options) (Problem, error) {
	model, err := inputs.Read(file, func(r io.Reader) (*milp.Model, error) { return milp.Read(untilDone{ctx, r}, file.Name) })
	if !errors.Is(err, milp.ErrNotMILP) {
		return Problem{Name: file.Base, Model: model}, err
	}
	notMILP := err
	p, err := plan.Read(ctx, PlanFile(file), shopOptions)
	if errors.Is(err, jobshop.ErrNotShop) {
		err = fmt.Errorf("%w; nor is it a job shop", notMILP)
	}
	if err != nil {
		return Problem{Name: file.Base}, err
	}
	return Problem{Name: file.Base, Shop: p.Shop, Plan: p}, nil
}

type untilDone struct {
	ctx    context.Context
	reader io.Reader
}

func (r untilDone) Read(data []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.reader.Read(data)
}

// IsForeign reports whether [Read]'s error only shows that a file in a folder of models is something else, such as a log.
// A file whose name promises a model is a broken model instead.
func IsForeign(file store.File, err error) bool {
	return err != nil && !inputs.HasMILPName(file.Base) && (errors.Is(err, milp.ErrNotMILP) || file.SHA256 == store.EmptySHA256)
}

// FirstGenerated makes a generate source's first instance, whose text stands for the series in the input digest.
func FirstGenerated(in *inputs.Inputs, field string, source *v1alpha1.Source) (Problem, error) {
	series := source.Generate
	first, err := generate.New(series.Family, series.Size, series.Seed, 0)
	if err != nil {
		return Problem{}, fmt.Errorf("%s.generate: %w", field, err)
	}
	sum := sha256.New()
	err = first.Write(sum)
	in.AddDigest(fmt.Sprintf("%x", sum.Sum(nil)))
	return problemOf(first), err
}

// GeneratedFile writes a generate source's first instance to the scratch folder.
func GeneratedFile(in *inputs.Inputs, series *v1alpha1.GenerateSource) (store.File, error) {
	first, err := generate.New(series.Family, series.Size, series.Seed, 0)
	if err != nil {
		return store.File{}, err
	}
	var text bytes.Buffer
	if err := first.Write(&text); err != nil {
		return store.File{}, err
	}
	return store.Fetcher{Scratch: in.Scratch}.Copy(first.FileName(), &text)
}

// Generated makes one instance of a series.
func Generated(series *v1alpha1.GenerateSource, index int) (Problem, error) {
	instance, err := generate.New(series.Family, series.Size, series.Seed, index)
	return problemOf(instance), err
}

func problemOf(instance generate.Instance) Problem {
	if instance.Shop == nil {
		return Problem{Name: instance.Name, Model: instance.Model}
	}
	return Problem{Name: instance.Name, Shop: instance.Shop, Plan: plan.Of(instance.Shop)}
}
