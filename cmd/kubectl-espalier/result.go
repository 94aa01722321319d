package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// result is the files of one run. Close its folder after use.
type result struct {
	*folder
	files []v1alpha1.Artifact
	// resource is nil for an unfinished solve's best solution.
	resource v1alpha1.Resource
	// notice is set if these are not the final files of the present run.
	notice string
	// report has the figures of an unfinished solve's best solution.
	report *v1alpha1.SolveReport
}

// copyChecked fails once it has copied a file that does not match its digest, if that is known.
func (res *result) copyChecked(file v1alpha1.Artifact, to io.Writer) error {
	sum := sha256.New()
	if err := res.copy(file.Name, io.MultiWriter(to, sum)); err != nil {
		return err
	}
	if file.SHA256 != "" && fmt.Sprintf("%x", sum.Sum(nil)) != file.SHA256 {
		return errors.New("the stored file does not match its digest")
	}
	return nil
}

// readAll reads those of the named files that the result has.
func (res *result) readAll(names []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, file := range res.files {
		if !slices.Contains(names, file.Name) {
			continue
		}
		var content bytes.Buffer
		if err := res.copyChecked(file, &content); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		files[file.Name] = content.Bytes()
	}
	return files, nil
}

func (c *cluster) openArtifacts(ctx context.Context, r v1alpha1.Resource, artifacts *v1alpha1.Artifacts, notice string) (*result, error) {
	from, err := c.open(ctx, r, artifacts.ConfigMap, artifacts.URI)
	if err != nil {
		return nil, err
	}
	return &result{folder: from, files: artifacts.Files, resource: r, notice: notice}, nil
}

var errNoResult = errors.New("has no result")

const lastGood = "last-good"

func addRunFlag(cmd *cobra.Command, run *string) {
	cmd.Flags().StringVar(run, "run", "", "another `RESULT` than the present one: "+lastGood+", or the start of a name or run hash from kubectl espalier results")
}

// openResult opens the result that a run flag names, and says so if it stands in for the present run's.
func (c *cluster) openResult(ctx context.Context, kindAndName, run string) (*result, error) {
	r, err := c.resource(ctx, kindAndName)
	if err != nil {
		return nil, err
	}
	switch good := lastGoodResult(r); {
	case run == lastGood && good == nil:
		return nil, fmt.Errorf("%s has no good result yet", reference(r))
	case run == lastGood:
		return c.openArtifacts(ctx, r, good, "")
	case run != "":
		return c.openKept(ctx, r, run)
	}
	res, err := c.presentResult(ctx, r)
	if err == nil && res.notice != "" {
		fmt.Fprintf(c.notices, "%s is %s: %s\n", reference(r), r.RunStatus().State, res.notice)
	}
	return res, err
}

// lastGoodResult is nil if there is none.
func lastGoodResult(r v1alpha1.Resource) *v1alpha1.Artifacts {
	if r.RunStatus().State == v1alpha1.StateSucceeded {
		return r.RunStatus().Artifacts
	}
	switch r := r.(type) {
	case *v1alpha1.TrainJob:
		return r.Status.LastGood.Artifacts()
	case *v1alpha1.SolveJob:
		if r.Status.LastGood != nil {
			return &r.Status.LastGood.Artifacts
		}
	}
	return nil
}

// presentResult opens the best answer to the resource's present spec.
func (c *cluster) presentResult(ctx context.Context, r v1alpha1.Resource) (*result, error) {
	status, good := r.RunStatus(), lastGoodResult(r)
	if status.Artifacts != nil {
		return c.openArtifacts(ctx, r, status.Artifacts, "")
	}
	solve, isSolve := r.(*v1alpha1.SolveJob)
	if isSolve {
		if best, err := c.incumbent(ctx, solve); best != nil || err != nil {
			return best, err
		}
	}
	absent := fmt.Errorf("%s %w; its state is %s", reference(r), errNoResult, cmp.Or(status.State, v1alpha1.StatePending))
	switch {
	case good == nil:
		return nil, absent
	case !isSolve:
		return c.openArtifacts(ctx, r, good, "this is the policy in service")
	case solve.Spec.Schedule != "" && solve.Status.LastGood.RunHash == status.RunHash:
		return c.openArtifacts(ctx, r, good, "this is its last good result, of "+solve.Status.LastGood.Time.UTC().Format(time.RFC3339))
	}
	return nil, fmt.Errorf("%w. Add --run %s for the answer to an earlier spec", absent, lastGood)
}
