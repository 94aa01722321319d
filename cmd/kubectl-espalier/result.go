package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// result is the files of one run. Close its folder after use.
type result struct {
	*folder
	files []v1alpha1.Artifact
	// notice is set if these are not the final files of the present run.
	notice string
}

// copyChecked fails once it has copied a file that does not match its digest.
func (res *result) copyChecked(file v1alpha1.Artifact, to io.Writer) error {
	sum := sha256.New()
	if err := res.copy(file.Name, io.MultiWriter(to, sum)); err != nil {
		return err
	}
	if fmt.Sprintf("%x", sum.Sum(nil)) != file.SHA256 {
		return errors.New("the stored file does not match its digest")
	}
	return nil
}

func (c *cluster) openArtifacts(ctx context.Context, r v1alpha1.Resource, artifacts *v1alpha1.Artifacts, notice string) (*result, error) {
	from, err := c.open(ctx, r, artifacts.ConfigMap, artifacts.URI)
	if err != nil {
		return nil, err
	}
	return &result{folder: from, files: artifacts.Files, notice: notice}, nil
}

// presentResult opens the best answer that the resource has now.
func (c *cluster) presentResult(ctx context.Context, r v1alpha1.Resource) (*result, error) {
	status := r.RunStatus()
	if status.Artifacts != nil {
		return c.openArtifacts(ctx, r, status.Artifacts, "")
	}
	switch r := r.(type) {
	case *v1alpha1.TrainJob:
		if policy := r.Status.LastGood; policy != nil {
			return c.openArtifacts(ctx, r, policy.Artifacts(), "this is the policy in service")
		}
	case *v1alpha1.SolveJob:
		if best, err := c.incumbent(ctx, r); best != nil || err != nil {
			return best, err
		}
	}
	return nil, fmt.Errorf("%s has no result; its state is %s", reference(r), cmp.Or(status.State, v1alpha1.StatePending))
}
