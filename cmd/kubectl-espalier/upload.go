package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const (
	// maxConfigMapBytes leaves room for the metadata within a ConfigMap's 1 MiB.
	maxConfigMapBytes = 1000 << 10
	uploadsFolder     = "uploads"
)

var (
	notInKey = regexp.MustCompile(`[^-._a-zA-Z0-9]+`)
	// milpName marks the files that the solver reads compressed as well as plain.
	milpName = regexp.MustCompile(`(?i)\.(mps|lp|nl)$`)
)

// upload is a local file that one of a spec's sources names.
type upload struct {
	source *v1alpha1.Source
	name   string
	data   []byte
}

func localFiles(job *v1alpha1.SolveJob) ([]upload, error) {
	var uploads []upload
	for _, source := range job.Sources() {
		if source.URI == "" || !store.IsPath(source.URI) {
			continue
		}
		data, err := os.ReadFile(source.URI)
		if errors.Is(err, syscall.EISDIR) {
			return nil, input.Errorf("%s is a folder: copy it to a store, and give its address", source.URI)
		} else if err != nil {
			return nil, input.Errorf("%w", err)
		}
		base := notInKey.ReplaceAllString(filepath.Base(source.URI), "_")
		name := fmt.Sprintf("%d-%s", len(uploads)+1, base[max(len(base)-100, 0):])
		if len(data) > maxConfigMapBytes/2 && milpName.MatchString(name) {
			data = compressed(data)
			name += ".gz"
		}
		uploads = append(uploads, upload{source, name, data})
	}
	return uploads, nil
}

func compressed(data []byte) []byte {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, _ = writer.Write(data) // a buffer takes every write
	_ = writer.Close()
	return zipped.Bytes()
}

// submit creates the SolveJob, with its local files where its pod can read them.
func (c *cluster) submit(ctx context.Context, job *v1alpha1.SolveJob, uploads []upload) error {
	size := 0
	for _, file := range uploads {
		size += len(file.data)
	}
	switch {
	case len(uploads) == 0:
		return c.create(ctx, job)
	case size <= maxConfigMapBytes:
		return c.submitWithConfigMap(ctx, job, uploads)
	}
	return c.submitWithStore(ctx, job, uploads)
}

func (c *cluster) submitWithConfigMap(ctx context.Context, job *v1alpha1.SolveJob, uploads []upload) error {
	configMap := &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Name: job.Name + "-" + uploadsFolder},
		Immutable:  new(true),
		BinaryData: map[string][]byte{},
	}
	for _, file := range uploads {
		configMap.BinaryData[file.name] = file.data
		*file.source = v1alpha1.Source{ConfigMap: &v1alpha1.ConfigMapSource{Name: configMap.Name, Key: file.name}}
	}
	if err := c.create(ctx, configMap); err != nil {
		return err
	}
	name := "configmap/" + configMap.Name
	if err := c.create(ctx, job); err != nil {
		return errors.Join(err, c.kubectl(context.WithoutCancel(ctx), nil, io.Discard, "delete", name))
	}
	owners := children.Meta(job, configMap.Name).OwnerReferences
	return c.patch(ctx, name, "merge", map[string]any{"metadata": map[string]any{"ownerReferences": owners}})
}

// submitWithStore creates the SolveJob suspended, to learn from its status where its store is.
func (c *cluster) submitWithStore(ctx context.Context, job *v1alpha1.SolveJob, uploads []upload) error {
	held := job.DeepCopy()
	held.Spec.Suspend = true
	if err := c.create(ctx, held); err != nil {
		return err
	}
	r, err := c.follow(ctx, reference(job), func(v1alpha1.Resource) bool { return true })
	if err == nil {
		err = uploadTo(ctx, r.RunStatus().Folder, uploads)
	}
	if err != nil {
		return errors.Join(err, c.removeWithResults(context.WithoutCancel(ctx), held))
	}
	return c.patch(ctx, reference(job), "json", []map[string]any{{"op": "replace", "path": "/spec", "value": job.Spec}})
}

func uploadTo(ctx context.Context, home string, uploads []upload) error {
	if _, _, onClaim := wire.SplitClaim(home); onClaim || !strings.Contains(home, "://") {
		return input.Errorf("the files are too large for a ConfigMap, and the cluster has no object store; name one with --output")
	}
	folder := v1alpha1.JoinURI(home, uploadsFolder)
	dir, err := store.OpenDir(ctx, folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, file := range uploads {
		if err := dir.Write(ctx, file.name, file.data); err != nil {
			return err
		}
		*file.source = v1alpha1.Source{URI: v1alpha1.JoinURI(folder, file.name)}
	}
	return nil
}
