package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const defaultOutput = "results"

// output is a run's place in its store.
type output struct {
	kind.Storage
	// runURI is the address of the run's folder, as the user would write it.
	runURI string
	// unkept is set if the output is too full to open, so that scratch space stands in for it.
	unkept error
}

// outputURI is the address of the resource's output. A local path is made absolute, so that it holds anywhere.
func outputURI(resource v1alpha1.Resource, options Options) (string, error) {
	switch output := resource.RunSpec().Output; {
	case options.Output != "":
		return options.Output, nil
	case output == nil:
		return filepath.Abs(defaultOutput)
	case store.IsPath(output.URI):
		place, _ := options.Locate("spec.output", output.URI)
		return filepath.Abs(place)
	default:
		return output.URI, nil
	}
}

func (a *attempt) openOutput(ctx context.Context, uri string, job kind.Job) (output, error) {
	place, err := a.options.Locate("spec.output", uri)
	if err != nil {
		return output{}, err
	}
	root, err := store.OpenDir(ctx, place)
	var unkept error
	if a.goesOnDespite(err) {
		unkept = results.Unusable(err)
		root, err = store.OpenDir(ctx, a.env.Inputs.Scratch)
	}
	if err != nil {
		return output{}, results.Unusable(err)
	}
	workHash := a.env.RunHash
	if sharer, ok := job.(kind.CheckpointSharer); ok {
		workHash = sharer.WorkHash()
	}
	folder := wire.ResourceFolder(a.resource)
	home := root.Sub(folder)
	run := home.Sub(a.env.RunHash)
	result := results.NewFolder(run, a.env.Room, a.env.Status.Note)
	result.Tee = a.env.Deliver
	return output{
		unkept: unkept,
		runURI: v1alpha1.JoinURI(uri, path.Join(folder, a.env.RunHash)),
		Storage: kind.Storage{
			Result:      result,
			Checkpoints: home.Sub(workHash, fmt.Sprintf("work-%.12s", a.env.Inputs.Digest())),
			Run:         run,
			Home:        home,
		},
	}, nil
}

// checkWritable finds out now, and not after hours of work, that the result could not be kept.
// Each shard has a file of its own, since Google's store takes one write a second to a name.
func (o output) checkWritable(ctx context.Context, shard kind.Shard) error {
	return results.Unusable(o.Checkpoints.Write(ctx, fmt.Sprint("started-", shard.Index), nil))
}

// artifacts locates files in one attempt's folder.
func (o output) artifacts(folder string, files []v1alpha1.Artifact) *v1alpha1.Artifacts {
	return &v1alpha1.Artifacts{URI: v1alpha1.JoinURI(o.runURI, folder), Files: files}
}

// ReadArtifact returns one of a result's files, or an error that matches [fs.ErrNotExist].
func (o *Options) ReadArtifact(ctx context.Context, artifacts *v1alpha1.Artifacts, name string) ([]byte, error) {
	if artifacts == nil {
		return nil, fs.ErrNotExist
	}
	place, err := o.Locate("spec.output", artifacts.URI)
	if err != nil {
		return nil, err
	}
	folder, err := store.OpenDir(ctx, place)
	if err != nil {
		return nil, err
	}
	data, err := folder.Read(ctx, name)
	return data, errors.Join(err, folder.Close())
}
