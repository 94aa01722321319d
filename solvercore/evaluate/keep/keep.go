// Package keep stores the files of the evaluations that a user will want to look at: the best, and the latest failures.
//
// Each process that evaluates keeps its own, as one archive each in a folder that they share. Among those are the best of all.
package keep

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/pareto"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const (
	// Count is how many of the best evaluations are kept, and how many failures.
	Count = 3
	// MaxFront is how many members of a front are kept.
	MaxFront = 100
	// maxBytes bounds one evaluation's files. The smallest go in first.
	maxBytes = 256 << 20

	archiveName = "%d.zip"
)

// Keeper decides which evaluations' files to store. It is safe for concurrent use.
type Keeper struct {
	Dir  *store.Dir
	Goal evaluate.Goal

	mutex          sync.Mutex
	best, failures []entry
}

type entry struct {
	id int
	evaluate.Outcome
}

// Offer stores an evaluation's folder if it is worth keeping, and deletes what it displaces.
func (k *Keeper) Offer(ctx context.Context, response evaluate.Response, folder string) error {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	offered := entry{response.ID, k.Goal.Judge(response, evaluate.Shape{})}
	isOffered := func(e entry) bool { return e.id == offered.id }
	if slices.ContainsFunc(k.best, isOffered) {
		return nil // a control has repeated it
	}
	before := slices.Concat(k.best, k.failures)
	k.failures = slices.DeleteFunc(k.failures, isOffered)
	if offered.Failed() {
		k.failures = append(k.failures[max(len(k.failures)-Count+1, 0):], offered)
	} else {
		k.best = selected(append(k.best, offered))
	}
	after := slices.Concat(k.best, k.failures)
	if slices.ContainsFunc(after, isOffered) {
		if err := k.Dir.Stream(ctx, fmt.Sprintf(archiveName, offered.id), func(w io.Writer) error { return archive(w, folder) }); err != nil {
			return fmt.Errorf("keeping the files of evaluation %d: %w", offered.id, err)
		}
	}
	for _, old := range before {
		if !slices.ContainsFunc(after, func(e entry) bool { return e.id == old.id }) {
			_ = k.Dir.Delete(ctx, fmt.Sprintf(archiveName, old.id)) // a file left behind only takes room
		}
	}
	return nil
}

// selected is the best few, and beyond those the front.
func selected(entries []entry) (kept []entry) {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(evaluate.Compare(&a.Outcome, &b.Outcome), cmp.Compare(a.id, b.id)) })
	for _, e := range entries {
		onFront := e.Feasible() && !slices.ContainsFunc(kept, func(better entry) bool { return pareto.Covers(better.Costs, e.Costs) })
		if len(kept) < Count || onFront && len(kept) < MaxFront {
			kept = append(kept, e)
		}
	}
	return kept
}

// archive leaves out links, which could lead anywhere, and the files that pass the limit. It lists those in left-out.txt.
func archive(w io.Writer, folder string) error {
	type file struct {
		name string
		info fs.FileInfo
	}
	var files []file
	root := os.DirFS(folder)
	_ = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files = append(files, file{name, info})
			}
		}
		return nil // what cannot be read is no reason to lose the rest
	})
	slices.SortStableFunc(files, func(a, b file) int { return cmp.Compare(a.info.Size(), b.info.Size()) })
	out, room := zip.NewWriter(w), int64(maxBytes)
	var leftOut bytes.Buffer
	for _, f := range files {
		room -= f.info.Size()
		content, err := root.Open(f.name)
		if err == nil && room >= 0 {
			if err := add(out, &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: f.info.ModTime()}, content); err != nil {
				content.Close()
				return err
			}
		} else {
			fmt.Fprintln(&leftOut, f.name)
		}
		if err == nil {
			content.Close()
		}
	}
	if leftOut.Len() > 0 {
		if err := add(out, &zip.FileHeader{Name: "left-out.txt"}, &leftOut); err != nil {
			return err
		}
	}
	return out.Close()
}

func add(out *zip.Writer, header *zip.FileHeader, content io.Reader) error {
	w, err := out.CreateHeader(header)
	if err == nil {
		_, err = io.Copy(w, content)
	}
	return err
}

// Stored reports which evaluations' files a folder has.
func Stored(ctx context.Context, dir *store.Dir) (map[int]bool, error) {
	names, err := dir.List(ctx, "")
	ids := map[int]bool{}
	for _, name := range names {
		var id int
		if _, err := fmt.Sscanf(name, archiveName, &id); err == nil && name == fmt.Sprintf(archiveName, id) {
			ids[id] = true
		}
	}
	return ids, err
}

// Copy copies all that one folder has kept to another.
func Copy(ctx context.Context, to, from *store.Dir) error {
	ids, err := Stored(ctx, from)
	if err != nil {
		return err
	}
	for id := range ids {
		name := fmt.Sprintf(archiveName, id)
		data, err := from.Read(ctx, name)
		if err == nil {
			err = to.Write(ctx, name, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Choice is an evaluation whose files go into a result, and the folder that they get there.
type Choice struct {
	ID     int
	Folder string
}

// Bundle writes one archive with the chosen evaluations' files.
func Bundle(ctx context.Context, w io.Writer, dir *store.Dir, choices []Choice) error {
	out := zip.NewWriter(w)
	for _, choice := range choices {
		data, err := dir.Read(ctx, fmt.Sprintf(archiveName, choice.ID))
		if err != nil {
			return err
		}
		in, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return fmt.Errorf("the files of evaluation %d: %w", choice.ID, err)
		}
		for _, file := range in.File {
			file.Name = path.Join(choice.Folder, file.Name)
			if err := out.Copy(file); err != nil {
				return err
			}
		}
	}
	return out.Close()
}
