// Package history adds solved models, with their solutions, to a folder that a training reads.
//
// A hidden folder there has a receipt for each model and solution that was added. So adding is cheap to repeat,
// and a model that the user has deleted from the history does not come back.
package history

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const (
	receiptsFolder = ".espalier"
	parallelCopies = 8
)

// Solved is a model and its solution.
type Solved struct {
	// Name is the model's name in the history, unless another model has it.
	Name   string
	SHA256 string
	Open   func(context.Context) (io.ReadCloser, error)
	// Solution lies in Result, and is stored under the model's stem and Ending.
	Result           *store.Dir
	Solution, Ending string
	// Cost is the objective, negated if it is maximised.
	Cost float64
}

// receiptName tells solutions of one model apart by their costs.
func (s Solved) receiptName() string { return fmt.Sprintf("%s_%g", s.SHA256, s.Cost) }

type receipt struct {
	FormatVersion int     `json:"formatVersion"`
	Name          string  `json:"name"`
	Cost          float64 `json:"cost"`
}

// Check finds out before any work that the history could not be written.
func Check(ctx context.Context, uri string) error {
	dir, err := store.OpenDir(ctx, uri)
	if err == nil {
		defer dir.Close()
		err = dir.Sub(receiptsFolder).Write(ctx, "writable", nil)
	}
	if err != nil && store.IsPath(uri) {
		return input.Errorf("the history cannot be written: %w", err)
	} else if err != nil {
		return fmt.Errorf("the history cannot be written: %w", err)
	}
	return nil
}

// Add stores the models that the history lacks. Of a model that it has, it replaces only a worse solution.
func Add(ctx context.Context, uri string, models []Solved) error {
	dir, err := store.OpenDir(ctx, uri)
	if err != nil {
		return err
	}
	defer dir.Close()
	held, err := readContents(ctx, dir)
	if err != nil {
		return err
	}
	var copies errgroup.Group
	copies.SetLimit(parallelCopies)
	for _, model := range models {
		var step *addition
		if step, err = held.plan(ctx, model); err != nil {
			break
		}
		if step != nil {
			copies.Go(func() error { return step.carryOut(ctx, dir) })
		}
	}
	return errors.Join(err, copies.Wait())
}

// contents is what a history holds.
type contents struct {
	dir          *store.Dir
	names, stems map[string]bool
	// receipts has their names by the model's SHA-256.
	receipts map[string][]string
	planned  map[string]bool
}

func readContents(ctx context.Context, dir *store.Dir) (*contents, error) {
	names, err := dir.List(ctx, "")
	c := &contents{dir: dir, names: map[string]bool{}, stems: map[string]bool{}, receipts: map[string][]string{}, planned: map[string]bool{}}
	for _, name := range names {
		if receipt, found := strings.CutPrefix(name, receiptsFolder+"/"); found {
			digest, _, _ := strings.Cut(receipt, "_")
			c.receipts[digest] = append(c.receipts[digest], receipt)
		} else if inputs.MayBeModel(name) {
			c.names[name] = true
			c.stems[inputs.Stem(name)] = true
		}
	}
	return c, err
}

// addition is what is to be written for one model.
type addition struct {
	Solved
	withModel, withSolution bool
}

// plan returns nil if there is nothing to write.
func (c *contents) plan(ctx context.Context, model Solved) (*addition, error) {
	receipts := c.receipts[model.SHA256]
	if c.planned[model.SHA256] || slices.Contains(receipts, model.receiptName()) {
		return nil, nil
	}
	c.planned[model.SHA256] = true
	step := &addition{Solved: model, withModel: true, withSolution: true}
	for _, name := range receipts {
		var earlier receipt
		found, err := results.ReadJSON(ctx, c.dir.Sub(receiptsFolder), name, &earlier)
		if err != nil {
			return nil, err
		}
		if found {
			step.Name, step.withModel = earlier.Name, false
			step.withSolution = step.withSolution && c.names[earlier.Name] && model.Cost < earlier.Cost
		}
	}
	if step.withModel && c.names[model.Name] {
		digest, err := digestOf(ctx, c.dir, model.Name)
		if err != nil {
			return nil, err
		}
		step.withModel = digest != model.SHA256
	}
	if step.withModel {
		step.Name = c.claimName(model.Name)
	}
	return step, nil
}

// claimName adds the time to a name that is taken. A training takes the order of names for that of time.
func (c *contents) claimName(name string) string {
	stem := inputs.Stem(name)
	free := stem
	for at := time.Now().UTC(); c.stems[free]; at = at.Add(time.Second) {
		free = stem + at.Format("_20060102-150405")
	}
	c.stems[free] = true
	return free + name[len(stem):]
}

// carryOut writes the solution first and the receipt last, so that a kill leaves no model without its solution.
func (a *addition) carryOut(ctx context.Context, dir *store.Dir) error {
	if a.withSolution {
		solution, err := a.Result.Read(ctx, a.Solution)
		if err != nil {
			return err
		}
		if err := dir.Write(ctx, inputs.Stem(a.Name)+a.Ending, solution); err != nil {
			return err
		}
	}
	if a.withModel {
		if err := dir.Stream(ctx, a.Name, func(w io.Writer) error { return a.copyModel(ctx, w) }); err != nil {
			return err
		}
	}
	return results.WriteJSON(ctx, dir.Sub(receiptsFolder), a.receiptName(), receipt{results.FormatVersion, a.Name, a.Cost})
}

func (a *addition) copyModel(ctx context.Context, w io.Writer) error {
	content, err := a.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, sum), content); err != nil {
		return err
	}
	if fmt.Sprintf("%x", sum.Sum(nil)) != a.SHA256 {
		return fmt.Errorf("%s has changed since it was solved", a.Name)
	}
	return nil
}

func digestOf(ctx context.Context, dir *store.Dir, name string) (string, error) {
	content, err := dir.Open(ctx, name)
	if err != nil {
		return "", err
	}
	defer content.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, content)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
