package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
)

// modelsFolder holds a folder for each model. It keeps their names apart from those of the result's own files.
const modelsFolder = "models"

// openModels opens the files of a folder's models, which lie where the runs that solved them left them. It gives nil
// if the result is not that of a folder in a store.
func (c *cluster) openModels(ctx context.Context, res *result) (*result, error) {
	if res.resource == nil || res.resource.RunStatus().Folder == "" {
		return nil, nil
	}
	files, err := res.readAll([]string{wire.ModelsFile})
	if err != nil || files[wire.ModelsFile] == nil {
		return nil, err
	}
	var table wire.ModelTable
	if err := json.Unmarshal(files[wire.ModelsFile], &table); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", wire.ModelsFile, err)
	}
	models := &result{}
	storedAs := map[string]string{}
	for _, model := range table.Models {
		for _, file := range model.Files {
			if !filepath.IsLocal(model.Name) || !filepath.IsLocal(model.Folder) || !filepath.IsLocal(file.Name) {
				return nil, fmt.Errorf("%s: the files of %q lie outside the result", wire.ModelsFile, model.Name)
			}
			name := path.Join(modelsFolder, model.Name, file.Name)
			storedAs[name] = path.Join(model.Folder, file.Name)
			models.files = append(models.files, v1alpha1.Artifact{Name: name, SHA256: file.SHA256})
		}
	}
	home, err := c.open(ctx, res.resource, "", res.resource.RunStatus().Folder)
	if err != nil {
		return nil, err
	}
	models.folder = &folder{
		copy:  func(name string, to io.Writer) error { return home.copy(storedAs[name], to) },
		close: home.close,
	}
	return models, nil
}

// saveWithModels also saves each model's files, if the result is that of a folder.
func (c *cluster) saveWithModels(ctx context.Context, res *result, dir string, list io.Writer) error {
	if err := res.save(ctx, dir, list); err != nil {
		return err
	}
	models, err := c.openModels(ctx, res)
	if models == nil {
		return err
	}
	return errors.Join(models.save(ctx, dir, list), models.close())
}
