package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// maxIndexed caps the results that one page reads.
const maxIndexed = 5000

// Overview reports on all the results in a folder: with an index if they are of several jobs, and otherwise with the
// latest one's page. Links are made for a page that will be saved as out. It also returns what the page is of.
func Overview(ctx context.Context, uri, out string, views []report.View) (page []byte, found string, err error) {
	if store.IsPath(uri) {
		info, err := os.Stat(uri)
		if err != nil {
			return nil, "", input.Errorf("%w", err)
		}
		if !info.IsDir() {
			uri = filepath.Dir(uri)
		}
	}
	root, err := store.OpenDir(ctx, uri)
	if err != nil {
		return nil, "", err
	}
	defer root.Close()
	names, err := root.List(ctx, "")
	if err != nil {
		return nil, "", err
	}
	if slices.Contains(names, report.RecordFile) {
		return Page(ctx, uri, views)
	}
	runs, notes, err := readRuns(ctx, root, names)
	if err != nil {
		return nil, "", err
	}
	if store.IsPath(uri) {
		linkRuns(runs, names, uri, out)
	}
	var html bytes.Buffer
	latest := report.Latest(runs)
	if slices.ContainsFunc(runs, func(r report.Run) bool { return r.Job() != latest.Job() }) {
		found = redact.Addresses(root.URI())
		err = report.WriteIndex(&html, found, runs, notes)
		return html.Bytes(), found, err
	}
	folder := root.Sub(latest.Folder)
	err = report.WriteWithTrend(&html, filesOf(ctx, folder), views, runs, notes)
	return html.Bytes(), redact.Addresses(folder.URI()), err
}

// readRuns returns the runs among a folder's files, oldest first. Damaged or missing records give a note, unless all are so.
func readRuns(ctx context.Context, root *store.Dir, names []string) (runs []report.Run, notes []string, err error) {
	var folders []string
	for _, name := range names {
		if path.Base(name) == report.RecordFile {
			folders = append(folders, path.Dir(name))
		}
	}
	if len(folders) == 0 {
		return nil, nil, input.Errorf("%s holds no %s; name the folder that a run saved", redact.Addresses(root.URI()), report.RecordFile)
	}
	slices.SortStableFunc(folders, func(a, b string) int { return results.Began(a).Compare(results.Began(b)) })
	if extra := len(folders) - maxIndexed; extra > 0 {
		folders = folders[extra:]
		notes = append(notes, fmt.Sprintf("only the last %d results are shown; name a job's own folder for more of its runs", maxIndexed))
	}

	runs, faults := make([]report.Run, len(folders)), make([]error, len(folders))
	var group errgroup.Group
	group.SetLimit(16)
	for i, folder := range folders {
		group.Go(func() error {
			record, err := root.Read(ctx, path.Join(folder, report.RecordFile))
			if errors.Is(err, fs.ErrNotExist) { // keepResults has pruned it since the listing
				faults[i] = err
				return nil
			}
			if err == nil {
				runs[i], faults[i] = readRun(record, root.URI(), folder)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	runs = slices.DeleteFunc(runs, func(r report.Run) bool { return r.Folder == "" })
	if len(runs) == 0 {
		return nil, nil, cmp.Or(faults...)
	}
	if left := len(folders) - len(runs); left > 0 {
		notes = append(notes, fmt.Sprintf("%d of %d results cannot be read and are left out, such as %v", left, len(folders), cmp.Or(faults...)))
	}
	slices.SortStableFunc(runs, func(a, b report.Run) int { return a.Finished.Compare(b.Finished) })
	return runs, notes, nil
}

func readRun(record []byte, root, folder string) (report.Run, error) {
	run, err := report.ReadRun(bytes.NewReader(record))
	if err != nil {
		return report.Run{}, fmt.Errorf("%s: %w", folder, err)
	}
	run.Folder = folder
	if run.Finished.IsZero() {
		run.Finished = results.Began(folder)
	}
	if job, model, isModel := modelOf(path.Join(root, folder)); isModel {
		run.Name, run.Model = job, model
	}
	return run, nil
}

// modelOf recognises the result of one model of a folder, which lies in solvejob/JOB/models/MODEL/TIME.
func modelOf(folder string) (job, model string, isModel bool) {
	steps := strings.Split(path.Dir(folder), "/")
	for at := len(steps) - 4; at >= 0; at-- {
		if steps[at] == "solvejob" && steps[at+2] == "models" {
			return steps[at+1], path.Join(steps[at+3:]...), true
		}
	}
	return "", "", false
}

// linkRuns leads each run that has a page to it. The names are those of all the files in the root, sorted.
func linkRuns(runs []report.Run, names []string, root, out string) {
	from, fromErr := filepath.Abs(filepath.Dir(out))
	to, toErr := filepath.Abs(root)
	way, err := filepath.Rel(from, to)
	if cmp.Or(fromErr, toErr, err) != nil {
		return // the page serves without links
	}
	for i, run := range runs {
		page := path.Join(run.Folder, PageFile)
		if _, saved := slices.BinarySearch(names, page); saved {
			runs[i].Link = (&url.URL{Path: path.Join(way, page)}).String()
		}
	}
}
