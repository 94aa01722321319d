// Package inputs fetches the sources that a spec names, and keeps the digest that identifies them.
package inputs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// Inputs are one attempt's. In each method, field is the source's place in the spec, for errors.
//
// The digest depends on the order in which inputs are added. Stored results are found by it, so a kind must
// keep its order, and add a new input last and only if the spec sets it.
type Inputs struct {
	Site
	// Scratch is a local folder that lasts as long as the attempt.
	Scratch string
	// Output is the run's output, which is no input even if it lies in a folder of inputs.
	Output string

	digests []string
}

// File fetches a source of one file, and adds it to the digest.
func (in *Inputs) File(ctx context.Context, field string, source *v1alpha1.Source) (store.File, error) {
	file, err := in.FetchOne(ctx, field, source)
	if err == nil {
		in.AddDigest(file.SHA256)
	}
	return file, err
}

// Files fetches a source of any number of files, and adds it to the digest.
func (in *Inputs) Files(ctx context.Context, field string, source *v1alpha1.Source) ([]store.File, error) {
	files, err := in.fetch(ctx, store.Fetcher{Scratch: in.Scratch, Ignore: in.isOurs}, field, source)
	if err == nil {
		in.AddDigest(store.Digest(files))
	}
	return files, err
}

// FetchOne fetches a source of one file, and leaves the digest alone.
func (in *Inputs) FetchOne(ctx context.Context, field string, source *v1alpha1.Source) (store.File, error) {
	files, err := in.fetch(ctx, store.Fetcher{Scratch: in.Scratch, One: true}, field, source)
	if err != nil {
		return store.File{}, err
	}
	return files[0], nil
}

// FetchAll fetches every file of a source, and leaves the digest alone.
func (in *Inputs) FetchAll(ctx context.Context, field string, source *v1alpha1.Source) ([]store.File, error) {
	return in.fetch(ctx, store.Fetcher{Scratch: in.Scratch}, field, source)
}

// AddDigest adds an input that is not a file, such as an evaluator.
func (in *Inputs) AddDigest(digest string) { in.digests = append(in.digests, digest) }

// Digests returns those that have been added, in order.
func (in *Inputs) Digests() []string { return slices.Clone(in.digests) }

// Digest identifies all that has been added. For one file it is that file's SHA-256.
func (in *Inputs) Digest() string {
	if len(in.digests) < 2 {
		return strings.Join(in.digests, "")
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(in.digests, "\n"))))
}

// isOurs recognises the output and policies, which lie among the instances for someone who trains on the working folder.
func (in *Inputs) isOurs(name string) bool {
	absolute, _ := filepath.Abs(name)
	return absolute == in.Output || filepath.Ext(name) == filepath.Ext(v1alpha1.PolicyFile)
}

// List finds a source's files without fetching them, unless it must check their digest. It leaves the input digest alone.
func (in *Inputs) List(ctx context.Context, field string, source *v1alpha1.Source) (*store.Listing, error) {
	return in.list(ctx, store.Fetcher{Scratch: in.Scratch, Ignore: in.isOurs}, field, source)
}

func (in *Inputs) fetch(ctx context.Context, fetcher store.Fetcher, field string, source *v1alpha1.Source) ([]store.File, error) {
	listing, err := in.list(ctx, fetcher, field, source)
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	return store.FetchAll(ctx, listing.Entries)
}

func (in *Inputs) list(ctx context.Context, fetcher store.Fetcher, field string, source *v1alpha1.Source) (listing *store.Listing, err error) {
	switch {
	case source.Generate != nil:
		err = input.Errorf("%s cannot be generated", field)
	case source.ConfigMap != nil:
		listing, err = in.listConfigMap(fetcher, field, source.ConfigMap)
	case source.Inline != "":
		listing, err = store.Single(fetcher.Copy(field+".inline", strings.NewReader(source.Inline)))
	default:
		var place string
		if place, err = in.Locate(field, source.URI); err == nil {
			listing, err = fetcher.List(ctx, place)
		}
	}
	if err != nil || source.SHA256 == "" {
		return listing, err
	}
	defer listing.Close()
	files, err := store.FetchAll(ctx, listing.Entries)
	if err != nil {
		return nil, err
	}
	if digest := store.Digest(files); !strings.EqualFold(digest, source.SHA256) {
		return nil, input.Errorf("%s: its SHA-256 is %s, not the expected %s", field, digest, source.SHA256)
	}
	checked := &store.Listing{Name: listing.Name, IsFolder: listing.IsFolder}
	for _, file := range files {
		checked.Entries = append(checked.Entries, store.Fetched(file))
	}
	return checked, nil
}

func (in *Inputs) listConfigMap(fetcher store.Fetcher, field string, source *v1alpha1.ConfigMapSource) (*store.Listing, error) {
	if in.ConfigMaps == nil {
		return nil, input.Errorf("%s: there are no ConfigMaps here", field)
	}
	entries, err := in.ConfigMaps(source.Name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	keys := slices.Sorted(maps.Keys(entries))
	if source.Key != "" {
		if !slices.Contains(keys, source.Key) {
			return nil, input.Missingf("%s: ConfigMap %s has no key %q; it has %q", field, source.Name, source.Key, keys)
		}
		keys = []string{source.Key}
	}
	if len(keys) == 0 {
		return nil, input.Missingf("%s: ConfigMap %s is empty", field, source.Name)
	}
	if fetcher.One && len(keys) > 1 {
		return nil, input.Errorf("%s: ConfigMap %s has %d entries; name one with key", field, source.Name, len(keys))
	}
	listing := &store.Listing{Name: "configmap/" + source.Name, IsFolder: len(keys) > 1}
	for _, key := range keys {
		file, err := fetcher.Copy(listing.Name+"/"+key, bytes.NewReader(entries[key]))
		if err != nil {
			return nil, err
		}
		listing.Entries = append(listing.Entries, store.Fetched(file))
	}
	return listing, nil
}

// Read opens a fetched file for a parser.
func Read[T any](file store.File, parse func(io.Reader) (T, error)) (value T, err error) {
	content, err := os.Open(file.Path)
	if err != nil {
		return value, err
	}
	defer content.Close()
	return parse(content)
}

// ReadUpTo returns a fetched file's first bytes. A decoder with a size limit needs one byte more than that, to refuse the file.
func ReadUpTo(file store.File, maxBytes int64) ([]byte, error) {
	return Read(file, func(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, maxBytes)) })
}
