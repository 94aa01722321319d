package solve

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// A folder's models keep their work in the resource's own folder, where every run finds it:
//
//	models/NAME/TIME-RANDOM/       one model's result
//	models/.ledger/KEY.LIMITS      its row of the table; written last
//	incumbents/PROBLEM.json.gz     its checkpoint
const (
	modelsFolder     = "models"
	ledgerFolder     = modelsFolder + "/.ledger"
	incumbentsFolder = "incumbents"
	// anyLimits stands for the limits of an outcome that others would not change, such as a proof.
	anyLimits = "any"
)

// ledger records which models have an outcome. One listing shows them all.
type ledger struct {
	home *store.Dir
	// limits is the hash of the present spec.
	limits string
}

type ledgerEntry struct {
	FormatVersion int `json:"formatVersion"`
	wire.ModelResult
}

// list returns the entries that hold under the present limits, by their keys.
func (l ledger) list(ctx context.Context) (map[string]string, error) {
	names, err := l.home.Sub(ledgerFolder).List(ctx, "")
	entries := map[string]string{}
	for _, name := range names {
		key, limits, _ := strings.Cut(name, ".")
		if limits == anyLimits || (limits == l.limits && entries[key] == "") {
			entries[key] = name
		}
	}
	return entries, results.Unusable(err)
}

// read returns nil for an entry that is gone or damaged.
func (l ledger) read(ctx context.Context, name string) (*wire.ModelResult, error) {
	var entry ledgerEntry
	if found, err := results.ReadJSON(ctx, l.home.Sub(ledgerFolder), name, &entry); !found {
		return nil, err
	}
	return &entry.ModelResult, nil
}

// entryName is where an outcome belongs.
func (l ledger) entryName(key string, row *wire.ModelResult) string {
	if milp.Status(row.Result).Proved() || row.State == wire.ModelSkipped {
		return key + "." + anyLimits
	}
	return key + "." + l.limits
}

// add goes ahead after ctx ends, since the work is done.
func (l ledger) add(ctx context.Context, key string, row *wire.ModelResult) error {
	row.Entry = l.entryName(key, row)
	entry := ledgerEntry{results.FormatVersion, *row}
	return results.Unusable(results.WriteJSON(context.WithoutCancel(ctx), l.home.Sub(ledgerFolder), row.Entry, entry))
}

func (l ledger) remove(ctx context.Context, name string) error {
	return results.Unusable(l.home.Sub(ledgerFolder).Delete(ctx, name))
}

// hasFiles returns a test of whether a row's files all exist.
func (l ledger) hasFiles(ctx context.Context) (func(*wire.ModelResult) bool, error) {
	names, err := l.home.List(ctx, modelsFolder+"/")
	return func(row *wire.ModelResult) bool {
		for _, file := range row.Files {
			if _, found := slices.BinarySearch(names, path.Join(row.Folder, file.Name)); !found {
				return false
			}
		}
		return true
	}, results.Unusable(err)
}

// readTable returns a result's rows by name. One that is not of a folder has none.
func readTable(ctx context.Context, result *store.Dir) (map[string]wire.ModelResult, error) {
	var table wire.ModelTable
	_, err := results.ReadJSON(ctx, result, wire.ModelsFile, &table)
	rows := map[string]wire.ModelResult{}
	for _, row := range table.Models {
		rows[row.Name] = row
	}
	return rows, err
}

var modelResultFolder = regexp.MustCompile(`^` + modelsFolder + `/.+/\d{8}-\d{6}-[0-9a-z]+$`)

// pruneModels deletes the models' results and checkpoints that none of the kept results lists.
func pruneModels(ctx context.Context, home *store.Dir, kept []string) error {
	listed := map[string]bool{}
	for _, folder := range kept {
		rows, err := readTable(ctx, home.Sub(folder))
		if err != nil {
			return err
		}
		for _, row := range rows {
			listed[row.Folder] = true
			listed[path.Join(ledgerFolder, row.Entry)] = true
			listed[path.Join(incumbentsFolder, row.Problem+checkpointEnding)] = true
		}
	}
	names, err := home.List(ctx, "")
	if err != nil {
		return err
	}
	var files, folders []string
	for _, name := range names {
		switch folder := path.Dir(name); {
		case listed[name] || listed[folder]:
		case folder == ledgerFolder || folder == incumbentsFolder:
			files = append(files, name)
		case modelResultFolder.MatchString(folder):
			folders = append(folders, folder)
		}
	}
	// The ledger goes first, so that it never names a result that is missing.
	if err := inParallel(len(files), func(i int) error { return home.Delete(ctx, files[i]) }); err != nil {
		return err
	}
	folders = slices.Compact(folders)
	return inParallel(len(folders), func(i int) error {
		defer home.Sub(path.Dir(folders[i])).RemoveIfEmpty()
		return home.Sub(folders[i]).RemoveAll(ctx)
	})
}
