package inputs

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const solutionExtension = ".sol"

// Model is a file that may hold a MILP or a job shop.
type Model struct {
	store.File
	// Solution is the file beside it with the same name and the ending .sol, or nil.
	Solution *store.File
}

// Models fetches a source of models with their solutions, and adds them to the digest.
// It leaves out the files whose names show that they are neither, and returns those names.
func (in *Inputs) Models(ctx context.Context, field string, source *v1alpha1.Source) (models []Model, skipped []string, err error) {
	listing, err := in.List(ctx, field, source)
	if err != nil {
		return nil, nil, err
	}
	defer listing.Close()
	sorted, err := SortOut(listing)
	if err != nil {
		return nil, nil, err
	}
	wanted := slices.Clone(sorted.Models)
	for _, model := range sorted.Models {
		if solution, found := sorted.Solutions[Stem(model.Base)]; found {
			wanted = append(wanted, solution)
		}
	}
	files, err := store.FetchAll(ctx, wanted)
	if err != nil {
		return nil, nil, err
	}
	in.AddDigest(store.Digest(files))
	solutions := map[string]*store.File{}
	for _, file := range files[len(sorted.Models):] {
		solutions[Stem(file.Base)] = &file
	}
	for _, file := range files[:len(sorted.Models)] {
		models = append(models, Model{File: file, Solution: solutions[Stem(file.Base)]})
	}
	return models, sorted.Skipped, nil
}

// Sorted is a folder's files by what their names say of them.
type Sorted struct {
	Models []store.Entry
	// Solutions are those that have a model, by their [Stem].
	Solutions map[string]store.Entry
	Skipped   []string
}

// ourFiles matches what a run stores, both within an output and where a result has been fetched to.
var ourFiles = regexp.MustCompile(`(^|/)(solvejob|trainjob|optimizerun|simulationbatch)/[^/]+/([0-9a-f]{16}|journals|models|incumbents)/` +
	`|[.]schedule\.(json|csv)$|(^|/)((result|models|complete|latest|policies|best|solution|schedule|trajectory)\.json|incumbent\.json\.gz|(evaluations|summary)\.csv)$`)

// Litter of archives, file systems and office programs, and the endings of files that are never models.
var (
	litter           = regexp.MustCompile(`(^|/)(lost\+found/|__MACOSX/|~\$)|~$`)
	foreignExtension = regexp.MustCompile(`(?i)\.(sol|mst|log|safetensors|html?|md|pdf|png|ya?ml|py|sh|row|col|previous|bak|tmp|part|partial|filepart|crdownload)$`)
)

// MayBeModel judges a file in a folder by its own name alone.
func MayBeModel(name string) bool {
	return !ourFiles.MatchString(name) && !litter.MatchString(name) && !foreignExtension.MatchString(uncompressed(name))
}

// SortOut takes a file that was named by itself for a model, whatever it is called.
func SortOut(listing *store.Listing) (Sorted, error) {
	if !listing.IsFolder {
		return Sorted{Models: listing.Entries}, nil
	}
	names, milpStems := map[string]bool{}, map[string]bool{}
	for _, entry := range listing.Entries {
		names[entry.Base] = true
		if HasMILPName(entry.Base) {
			milpStems[Stem(entry.Base)] = true
		}
	}
	sorted := Sorted{Solutions: map[string]store.Entry{}}
	var others []store.Entry
	stems := map[string]bool{}
	for _, entry := range listing.Entries {
		name := uncompressed(entry.Base)
		isOurSchedule := path.Base(name) == "schedule.csv" && names[path.Join(path.Dir(name), "schedule.json")]
		isCompanion := milpStems[Stem(name)] && !HasMILPName(name) // such as a solution in CSV
		if isOurSchedule || isCompanion || !MayBeModel(entry.Base) {
			others = append(others, entry)
			continue
		}
		sorted.Models = append(sorted.Models, entry)
		stems[Stem(name)] = true
	}
	for _, entry := range others {
		if stem := Stem(entry.Base); stems[stem] && strings.EqualFold(path.Ext(entry.Base), solutionExtension) {
			sorted.Solutions[stem] = entry
		} else {
			sorted.Skipped = append(sorted.Skipped, entry.Base)
		}
	}
	if len(sorted.Models) == 0 {
		return sorted, input.Missingf("%s: no model is there; %s", listing.Name, SkippedNote(sorted.Skipped))
	}
	return sorted, nil
}

var compression = regexp.MustCompile(`(?i)\.(gz|bz2|zst|xz)$`)

func uncompressed(name string) string { return compression.ReplaceAllString(name, "") }

// HasMILPName reports whether a file's ending is that of a MILP.
func HasMILPName(name string) bool {
	return slices.Contains([]string{".lp", ".mps", ".nl"}, strings.ToLower(path.Ext(uncompressed(name))))
}

// Stem is a file's name without its ending, which may be double, as in .mps.gz.
func Stem(name string) string {
	name = uncompressed(name)
	return strings.TrimSuffix(name, path.Ext(name))
}

// SkippedNote tells the user which files of a folder were not taken for models.
func SkippedNote(names []string) string {
	const maxNamed = 3
	named := strings.Join(names[:min(len(names), maxNamed)], ", ")
	if len(names) > maxNamed {
		named += fmt.Sprintf(" and %d more", len(names)-maxNamed)
	}
	return "skipped files that are not models: " + named
}
