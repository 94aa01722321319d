package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
)

// Limits on one source.
const (
	MaxFileBytes = 16 << 30
	MaxFiles     = 1_000_000
)

const parallelFetches = 8

// EmptySHA256 is the digest of an empty file.
const EmptySHA256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

// File is one file of a source, on the local disk.
type File struct {
	// Name is what the user calls the file, with no credentials. Errors use it.
	Name string
	// Base is its name within the source.
	Base   string
	Path   string
	SHA256 string
}

// Digest identifies a source. One file has its own digest; several have that of sha256sum's output for them.
func Digest(files []File) string {
	if len(files) == 1 {
		return files[0].SHA256
	}
	sum := sha256.New()
	for _, file := range files {
		fmt.Fprintf(sum, "%s  %s\n", file.SHA256, file.Base)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Fetcher brings sources to the local disk.
type Fetcher struct {
	// Scratch is the folder for copies. Ordinary local files are not copied.
	Scratch string
	// One refuses a folder of several files before fetching any.
	One bool
	// Ignore, if set, leaves files and folders out of a local folder. It gets their paths.
	Ignore func(path string) bool
}

// Listing is what a source holds. Close it once its files are fetched.
type Listing struct {
	// Name is what the user calls the source, with no credentials.
	Name string
	// IsFolder tells a folder that holds one file from the file itself.
	IsFolder bool
	// Entries are sorted by Base. Hidden files are left out.
	Entries []Entry

	dir *Dir
}

// Entry is a file that may not have been fetched yet.
type Entry struct {
	// Base is its name within the source.
	Base string
	// Version changes whenever the contents do. It is empty where only fetching the file tells.
	Version string
	// Fetch brings the file to the local disk.
	Fetch func(context.Context) (File, error)
}

// Fetched is the entry of a file that is on the local disk.
func Fetched(file File) Entry {
	return Entry{Base: file.Base, Version: file.SHA256, Fetch: func(context.Context) (File, error) { return file, nil }}
}

// Close releases the source's store.
func (l *Listing) Close() {
	if l.dir != nil {
		_ = l.dir.Close() // nothing was written
	}
}

// List finds the file at a URI, or the files beneath it. If there are none, the error matches [fs.ErrNotExist].
func (f Fetcher) List(ctx context.Context, uri string) (*Listing, error) {
	list := f.listBucket
	if IsPath(uri) {
		list = f.listDisk
	} else if isWeb(uri) {
		list = f.listWeb
	}
	listing, err := list(ctx, uri)
	if err != nil {
		return nil, err
	}
	listing.Name = redact.Addresses(uri)
	if listing.IsFolder {
		listing.Entries = slices.DeleteFunc(listing.Entries, func(entry Entry) bool { return hidden(entry.Base) })
		slices.SortFunc(listing.Entries, func(a, b Entry) int { return strings.Compare(a.Base, b.Base) })
	}
	switch count := len(listing.Entries); {
	case count == 0:
		err = input.Missingf("%s: no file is there", listing.Name)
	case f.One && count > 1:
		err = input.Errorf("%s holds %d files, and one is needed", listing.Name, count)
	case count > MaxFiles:
		err = input.Errorf("%s holds more than the limit of %d files", listing.Name, MaxFiles)
	}
	if err != nil {
		listing.Close()
		return nil, err
	}
	return listing, nil
}

// Fetch returns all the files that [Fetcher.List] finds.
func (f Fetcher) Fetch(ctx context.Context, uri string) ([]File, error) {
	listing, err := f.List(ctx, uri)
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	return FetchAll(ctx, listing.Entries)
}

// FetchAll fetches files side by side.
func FetchAll(ctx context.Context, entries []Entry) ([]File, error) {
	files := make([]File, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelFetches)
	for i, entry := range entries {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				files[i], err = entry.Fetch(ctx)
			}
			return err
		})
	}
	return files, group.Wait()
}

// Single lists one fetched file, and passes on the error of fetching it.
func Single(file File, err error) (*Listing, error) {
	return &Listing{Entries: []Entry{Fetched(file)}}, err
}

// Copy makes a file of a stream.
func (f Fetcher) Copy(name string, content io.Reader) (File, error) {
	local, err := os.CreateTemp(f.Scratch, "source-")
	if err != nil {
		return File{}, err
	}
	file, err := digestOf(name, io.TeeReader(content, local))
	file.Path = local.Name()
	return file, errors.Join(err, local.Close())
}

func digestOf(name string, content io.Reader) (File, error) {
	sum := sha256.New()
	size, err := io.Copy(sum, io.LimitReader(content, MaxFileBytes+1))
	if err != nil {
		return File{}, fmt.Errorf("reading %s: %w", name, err)
	}
	if size > MaxFileBytes {
		return File{}, tooLarge(name)
	}
	return File{Name: name, Base: path.Base(name), SHA256: fmt.Sprintf("%x", sum.Sum(nil))}, nil
}

func tooLarge(name string) error {
	return input.Errorf("%s: larger than the limit of %d GiB", name, MaxFileBytes>>30)
}

func hidden(name string) bool { return strings.Contains("/"+name, "/.") }

// recoveryFolder is at the top of most volumes, and only root may read it.
const recoveryFolder = "lost+found"

func (f Fetcher) listDisk(_ context.Context, folder string) (*Listing, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return Single(f.diskFile(folder))
	}
	listing := &Listing{IsFolder: true}
	err := fs.WalkDir(os.DirFS(folder), ".", func(inside string, entry fs.DirEntry, err error) error {
		name := filepath.Join(folder, inside)
		switch {
		case err != nil:
			return input.Errorf("%s: %w", folder, err)
		case inside == ".":
		case hidden(inside), entry.Name() == recoveryFolder, f.Ignore != nil && f.Ignore(name):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			listing.Entries = append(listing.Entries, Entry{Base: inside, Fetch: func(context.Context) (File, error) {
				file, err := f.diskFile(name)
				file.Base = inside
				return file, err
			}})
		}
		return nil
	})
	return listing, err
}

func (f Fetcher) diskFile(name string) (File, error) {
	content, err := os.Open(name)
	if err != nil {
		return File{}, input.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	defer content.Close()
	info, err := content.Stat()
	switch {
	case err != nil:
		return File{}, err
	case info.IsDir():
		return File{}, input.Errorf("%s: links to folders are not followed", name)
	case !info.Mode().IsRegular():
		return f.Copy(name, content) // a pipe can be read only once
	case info.Size() > MaxFileBytes:
		return File{}, tooLarge(name)
	}
	file, err := digestOf(name, content)
	file.Path = name
	return file, err
}

func (f Fetcher) listBucket(ctx context.Context, uri string) (*Listing, error) {
	dir, err := OpenDir(ctx, uri)
	if err != nil {
		return nil, err
	}
	listing, err := f.listDir(ctx, dir, dir.root.key == "" || strings.HasSuffix(redact.Addresses(uri), "/"))
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	listing.dir = dir
	return listing, nil
}

func (f Fetcher) listDir(ctx context.Context, dir *Dir, isFolder bool) (*Listing, error) {
	var itself *Listing
	if !isFolder {
		file, err := f.object(ctx, dir, "")
		if err == nil {
			itself, _ = Single(file, nil)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		// Some servers answer for a folder with an empty object.
		if itself != nil && file.SHA256 != EmptySHA256 {
			return itself, nil
		}
	}
	objects, err := dir.Objects(ctx, "")
	if err != nil || (len(objects) == 0 && itself != nil) {
		return itself, err
	}
	listing := &Listing{IsFolder: true}
	for _, object := range objects {
		listing.Entries = append(listing.Entries, Entry{Base: object.Name, Version: object.Version, Fetch: func(ctx context.Context) (File, error) {
			file, err := f.object(ctx, dir, object.Name)
			file.Base = object.Name
			return file, err
		}})
	}
	return listing, nil
}

func (f Fetcher) object(ctx context.Context, dir *Dir, name string) (File, error) {
	content, err := dir.Open(ctx, name)
	if err != nil {
		return File{}, err
	}
	defer content.Close()
	return f.Copy(redact.Addresses(dir.Sub(name).URI()), content)
}
