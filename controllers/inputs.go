package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
)

// digestCacheSize is the number of ConfigMaps whose digests are remembered.
const digestCacheSize = 16384

// inputReader reads the ConfigMaps that sources name. It keeps their digests, and never their contents.
type inputReader struct {
	api
	digests *lru.Cache
}

// configMapDigests stands in for a ConfigMap, or for the entries of it that a resource reads.
type configMapDigests struct {
	version   string
	immutable bool
	entries   map[string]string
}

// inputs are a resource's ConfigMaps, by name.
type inputs struct {
	configMaps map[string]configMapDigests
	// missing describes the first one that does not exist.
	missing string
}

func (in inputs) summary() lifecycle.Inputs {
	var lines []string
	for name, configMap := range in.configMaps {
		for key, sum := range configMap.entries {
			lines = append(lines, name+"/"+key+"="+sum)
		}
	}
	slices.Sort(lines)
	return lifecycle.Inputs{Digests: lines, Missing: in.missing}
}

func (ir inputReader) read(ctx context.Context, r v1alpha1.Resource) (inputs, error) {
	configMaps := map[string]configMapDigests{}
	for _, source := range r.Sources() {
		if source.ConfigMap == nil {
			continue
		}
		name, key := source.ConfigMap.Name, source.ConfigMap.Key
		whole, err := ir.digest(ctx, sibling(r, name))
		if apierrors.IsNotFound(err) {
			return inputs{missing: fmt.Sprintf("ConfigMap %q, which does not exist", name)}, nil
		} else if err != nil {
			return inputs{}, err
		}
		used := whole.entries
		if key != "" {
			used = children.Pick(whole.entries, key)
		}
		if key != "" && len(used) == 0 {
			return inputs{missing: fmt.Sprintf("the key %q, which ConfigMap %q does not have", key, name)}, nil
		}
		if _, seen := configMaps[name]; !seen {
			configMaps[name] = configMapDigests{immutable: whole.immutable, entries: map[string]string{}}
		}
		maps.Copy(configMaps[name].entries, used)
	}
	return inputs{configMaps: configMaps}, nil
}

// digest fetches a ConfigMap only when the metadata watch shows a version that it has not read.
func (ir inputReader) digest(ctx context.Context, key client.ObjectKey) (configMapDigests, error) {
	metadata := configMapMetadata()
	err := ir.Get(ctx, key, metadata)
	if client.IgnoreNotFound(err) != nil {
		return configMapDigests{}, err
	}
	known, cached := ir.digests.Get(key)
	if err == nil && cached && !olderVersion(known.(configMapDigests).version, metadata.ResourceVersion) {
		return known.(configMapDigests), nil
	}
	_, digests, err := ir.fetch(ctx, key)
	return digests, err
}

func (ir inputReader) fetch(ctx context.Context, key client.ObjectKey) (map[string][]byte, configMapDigests, error) {
	var configMap corev1.ConfigMap
	if err := ir.live.Get(ctx, key, &configMap); err != nil {
		return nil, configMapDigests{}, err
	}
	files := map[string][]byte{}
	maps.Copy(files, configMap.BinaryData)
	for name, text := range configMap.Data {
		files[name] = []byte(text)
	}
	digests := configMapDigests{
		version:   configMap.ResourceVersion,
		immutable: configMap.Immutable != nil && *configMap.Immutable,
		entries:   children.DigestFiles(files),
	}
	ir.digests.Add(key, digests)
	return files, digests, nil
}

// snapshot copies the entries that the run hash covers, so that the pod reads exactly those whatever happens
// to the originals. It returns the ConfigMap to mount in the place of each.
func (ir inputReader) snapshot(ctx context.Context, r v1alpha1.Resource, in inputs) (map[string]string, error) {
	mounted := map[string]string{}
	for name, used := range in.configMaps {
		if used.immutable {
			mounted[name] = name
			continue
		}
		files, _, err := ir.fetch(ctx, sibling(r, name))
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(files, func(key string, _ []byte) bool { return used.entries[key] == "" })
		if !maps.Equal(children.DigestFiles(files), used.entries) {
			return nil, errors.New("ConfigMap " + name + " changed while the run was starting")
		}
		mounted[name], err = createSnapshot(ctx, ir, r, files)
		if err != nil {
			return nil, err
		}
	}
	return mounted, nil
}

// createSnapshot keeps files in a ConfigMap until the run ends, and returns its name.
func createSnapshot(ctx context.Context, to client.Writer, r v1alpha1.Resource, files map[string][]byte) (string, error) {
	status := r.RunStatus()
	name := children.Name(r.GetName(), r.GetUID(), status.RunHash, status.Attempt.Number, children.DigestFiles(files))
	configMap := &corev1.ConfigMap{ObjectMeta: children.Meta(r, name), Immutable: new(true), BinaryData: files}
	configMap.Labels[children.LabelRole] = children.RoleSnapshot
	return name, diagnose.CreateError("copy of the run's inputs", to.Create(ctx, configMap))
}
