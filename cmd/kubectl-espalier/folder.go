package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// folder holds files: it is a ConfigMap, or a folder on a claim or in an object store.
type folder struct {
	// copy returns an error that matches [fs.ErrNotExist] if there is no such file.
	copy func(name string, to io.Writer) error
	// list names the files at any depth.
	list  func() ([]string, error)
	close func() error
}

func (f *folder) read(name string) ([]byte, error) {
	var data bytes.Buffer
	err := f.copy(name, &data)
	return data.Bytes(), err
}

func inMemory(files map[string][]byte) *folder {
	return &folder{
		copy: func(name string, to io.Writer) error {
			data, found := files[name]
			if !found {
				return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
			}
			_, err := to.Write(data)
			return err
		},
		list:  func() ([]string, error) { return slices.Sorted(maps.Keys(files)), nil },
		close: func() error { return nil },
	}
}

// open opens the ConfigMap if one is named, and otherwise the address.
func (c *cluster) open(ctx context.Context, r v1alpha1.Resource, configMap, uri string) (*folder, error) {
	if configMap != "" {
		return c.openConfigMap(ctx, configMap)
	}
	if claim, inside, ok := wire.SplitClaim(uri); ok {
		return c.openClaim(ctx, claim, inside, r.RunSpec().Pod)
	}
	if store.IsPath(uri) {
		return nil, fmt.Errorf("%q is not the address of a store", uri)
	}
	dir, err := store.OpenDir(ctx, uri)
	if err != nil {
		return nil, err
	}
	return &folder{
		copy: func(name string, to io.Writer) error {
			content, err := dir.Open(ctx, name)
			if err != nil {
				return err
			}
			defer content.Close()
			_, err = io.Copy(to, content)
			return err
		},
		list:  func() ([]string, error) { return dir.List(ctx, "") },
		close: dir.Close,
	}, nil
}

func (c *cluster) openConfigMap(ctx context.Context, name string) (*folder, error) {
	text, err := c.output(ctx, "get", "--output=json", "--ignore-not-found", "--", "configmap/"+name)
	if err != nil {
		return nil, err
	}
	if len(text) == 0 {
		return nil, fmt.Errorf("ConfigMap %s: %w", name, fs.ErrNotExist)
	}
	var configMap corev1.ConfigMap
	if err := json.Unmarshal(text, &configMap); err != nil {
		return nil, err
	}
	return inMemory(configMap.BinaryData), nil
}
