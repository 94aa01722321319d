package solve

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// parallelRequests is how many small requests to a store are under way at once.
const parallelRequests = 32

// member is a file of a folder that may be a model.
type member struct {
	name string
	// version changes whenever the contents do.
	version string
	fetch   func(context.Context) (store.File, error)
	// named says that the user named the file itself, so that it is never skipped.
	named bool
	// key covers the name, the version and all else but the limits that the answer depends on.
	key string
}

// discard frees the scratch space of a copy that can be fetched again.
func (m member) discard(file store.File, scratch string) {
	if path.Dir(file.Path) == scratch && m.version != file.SHA256 {
		_ = os.Remove(file.Path) // else it goes with the folder
	}
}

// membersOf returns the models of several sources in the order of their names, and the names of their other files.
// A source's name is put before those of its files if they would otherwise clash.
func membersOf(listings []*store.Listing) (members []member, skipped []string, err error) {
	var longNames []string
	sources := map[string]int{}
	for _, listing := range listings {
		sorted, err := inputs.SortOut(listing)
		if err != nil {
			return nil, nil, err
		}
		skipped = append(skipped, sorted.Skipped...)
		for _, entry := range sorted.Models {
			longName := listing.Name
			if listing.IsFolder {
				longName = strings.TrimSuffix(listing.Name, "/") + "/" + entry.Base
			}
			members = append(members, member{name: entry.Base, version: entry.Version, fetch: entry.Fetch, named: !listing.IsFolder})
			longNames = append(longNames, longName)
			sources[entry.Base]++
		}
	}
	for i := range members {
		if sources[members[i].name] > 1 {
			members[i].name = longNames[i]
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(members, func(a, b member) bool { return a.name == b.name }), skipped, nil
}

// unreadable stands for one of several sources that cannot be listed, so that it fails without stopping the rest.
func unreadable(uri string, err error) *store.Listing {
	name := redact.Addresses(uri)
	fail := func(context.Context) (store.File, error) { return store.File{}, err }
	return &store.Listing{Name: name, Entries: []store.Entry{{Base: path.Base(name), Fetch: fail}}}
}

// digestUnversioned gives local files their digests as versions. One that cannot be read fails later, by itself.
func digestUnversioned(ctx context.Context, members []member) error {
	return inParallel(len(members), func(i int) error {
		if m := &members[i]; m.version == "" && ctx.Err() == nil {
			file, err := m.fetch(ctx)
			m.version = file.SHA256
			m.fetch = func(context.Context) (store.File, error) { return file, err }
		}
		return ctx.Err()
	})
}

// storedName is a model's name as a path that cannot leave its folder.
func storedName(name string) string { return path.Clean("/" + name)[1:] }

// inParallel makes count requests side by side, and returns the first error once all have ended.
func inParallel(count int, request func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	for i := range count {
		group.Go(func() error { return request(i) })
	}
	return group.Wait()
}
