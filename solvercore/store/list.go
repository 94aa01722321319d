package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"gocloud.dev/blob"
)

// unfinishedSuffix ends the name of a local write that is under way, or was cut off.
const unfinishedSuffix = ".tmp"

// Object is a file in a listing.
type Object struct {
	Name string
	// Version changes whenever the file's contents do.
	Version string
}

// List returns, sorted, the names of the files at any depth that start with the prefix.
func (d *Dir) List(ctx context.Context, prefix string) ([]string, error) {
	objects, err := d.Objects(ctx, prefix)
	var names []string
	for _, object := range objects {
		names = append(names, object.Name)
	}
	return names, err
}

// Objects is [Dir.List] with each file's version.
func (d *Dir) Objects(ctx context.Context, prefix string) (objects []Object, err error) {
	if d.disk != "" {
		objects, err = d.listDisk(prefix)
	} else {
		objects, err = outlast(ctx, d, func() ([]Object, error) { return d.listBucket(ctx, prefix) })
	}
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Name, b.Name) })
	return objects, d.describe("listing", prefix, err)
}

func (d *Dir) listBucket(ctx context.Context, prefix string) ([]Object, error) {
	folder := strings.TrimPrefix(d.root.key+"/", "/")
	options := blob.ListOptions{Prefix: folder + prefix}
	found, err := d.listPages(ctx, options)
	if err == nil && len(found) == 0 && d.literalAzure(options.Prefix) != nil {
		options.BeforeList = func(as func(any) bool) error {
			var azure *container.ListBlobsHierarchyOptions
			if as(&azure) {
				azure.Prefix = new(folder + prefix)
			}
			return nil
		}
		found, err = d.listPages(ctx, options)
	}
	isParent := map[string]bool{}
	for _, object := range found {
		isParent[path.Dir(object.Key)] = true
	}
	var objects []Object
	for _, object := range found {
		// A console marks a folder with a name that ends in a slash, and Azure's data lakes with an empty file.
		if strings.HasSuffix(object.Key, "/") || (object.Size == 0 && isParent[object.Key]) {
			continue
		}
		version := fmt.Sprintf("%x", object.MD5)
		if version == "" {
			version = fmt.Sprint(object.Size, "-", object.ModTime.UnixNano())
		}
		objects = append(objects, Object{Name: strings.TrimPrefix(object.Key, folder), Version: version})
	}
	return objects, err
}

func (d *Dir) listPages(ctx context.Context, options blob.ListOptions) (found []*blob.ListObject, err error) {
	ctx, guard := d.guard(ctx, stallLimit)
	defer guard.end()
	for objects := d.bucket.List(&options); ; guard.restart() {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		if err != nil {
			return nil, guard.explain(err)
		}
		found = append(found, object)
	}
}

// listDisk stands in for fileblob's listing, which fails if another writer renames or deletes a file meanwhile.
func (d *Dir) listDisk(prefix string) (objects []Object, err error) {
	err = fs.WalkDir(os.DirFS(d.URI()), path.Dir(prefix), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != path.Dir(prefix) && !strings.HasPrefix(name, prefix) {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && strings.HasPrefix(name, prefix) && !strings.HasSuffix(name, unfinishedSuffix) {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				objects = append(objects, Object{Name: name, Version: fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano())})
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return objects, err
}
