package run

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// Models is the result of a SolveJob whose model is a folder. Close it after use.
type Models struct {
	Rows []wire.ModelResult

	home    *store.Dir
	homeURI string
}

// OpenModels reads the table among a result's files.
func (o *Options) OpenModels(ctx context.Context, artifacts *v1alpha1.Artifacts) (*Models, error) {
	data, err := o.ReadArtifact(ctx, artifacts, wire.ModelsFile)
	if err != nil {
		return nil, err
	}
	var table wire.ModelTable
	if err := json.Unmarshal(data, &table); err != nil {
		return nil, err
	}
	homeURI := parentURI(parentURI(artifacts.URI))
	place, err := o.Locate("spec.output", homeURI)
	if err != nil {
		return nil, err
	}
	home, err := store.OpenDir(ctx, place)
	return &Models{Rows: table.Models, home: home, homeURI: homeURI}, err
}

// parentURI keeps a store's query at the end.
func parentURI(uri string) string {
	if store.IsPath(uri) {
		return path.Dir(uri)
	}
	place, _, _ := strings.Cut(uri, "?")
	return place[:strings.LastIndex(place, "/")] + uri[len(place):]
}

// URI is the address of a model's own result.
func (m *Models) URI(row wire.ModelResult) string { return v1alpha1.JoinURI(m.homeURI, row.Folder) }

// Read returns those of the named files that a model's result has.
func (m *Models) Read(ctx context.Context, row wire.ModelResult, names []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, file := range row.Files {
		if !slices.Contains(names, file.Name) {
			continue
		}
		data, err := m.home.Sub(row.Folder).Read(ctx, file.Name)
		if err != nil {
			return nil, err
		}
		files[file.Name] = data
	}
	return files, nil
}

// Close releases the store.
func (m *Models) Close() { _ = m.home.Close() } // nothing was written
