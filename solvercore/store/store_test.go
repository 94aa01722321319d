package store_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/store"
)

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func openDir(t *testing.T, uri string) *store.Dir {
	t.Helper()
	dir, err := store.OpenDir(t.Context(), uri)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dir.Close() })
	return dir
}

func mustWrite(t *testing.T, dir *store.Dir, name, text string) {
	t.Helper()
	if err := dir.Write(t.Context(), name, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// checkDir holds every back end to the same promises.
func checkDir(t *testing.T, dir *store.Dir) {
	ctx := t.Context()
	wantNames := func(dir *store.Dir, prefix string, want ...string) {
		t.Helper()
		if names, err := dir.List(ctx, prefix); err != nil || !slices.Equal(names, want) {
			t.Errorf("listing %q gave %q, %v; want %q", prefix, names, err, want)
		}
	}
	if _, err := dir.Read(ctx, "absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a missing file gave %v", err)
	}
	wantNames(dir.Sub("absent"), "")
	for _, name := range []string{"run/b", "run/a/é 1", "run2/c"} {
		mustWrite(t, dir, name, "old")
	}
	mustWrite(t, dir, "empty", "")
	wantNames(dir.Sub("run"), "", "a/é 1", "b")
	wantNames(dir, "run2", "run2/c")

	broken := errors.New("broken")
	err := dir.Stream(ctx, "run/b", func(w io.Writer) error {
		_, _ = w.Write([]byte("half"))
		wantNames(dir.Sub("run"), "b", "b")
		return broken
	})
	if data, _ := openDir(t, dir.Sub("run").URI()).Read(ctx, "b"); !errors.Is(err, broken) || string(data) != "old" {
		t.Errorf("a failed write gave %v and left %q", err, data)
	}

	if err := errors.Join(dir.Sub("run").RemoveAll(ctx), dir.Delete(ctx, "empty"), dir.Delete(ctx, "absent")); err != nil {
		t.Error(err)
	}
	wantNames(dir, "", "run2/c")

	var creators atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			created, err := dir.Create(ctx, "claims/a", []byte("mine"))
			if err != nil {
				t.Error(err)
			} else if created {
				creators.Add(1)
			}
		})
	}
	group.Wait()
	if data, err := dir.Read(ctx, "claims/a"); creators.Load() != 1 || string(data) != "mine" {
		t.Errorf("%d callers created the file, which holds %q, %v", creators.Load(), data, err)
	}
	before, _ := dir.Objects(ctx, "claims/")
	mustWrite(t, dir, "claims/a", "yours")
	if after, err := dir.Objects(ctx, "claims/"); err != nil || len(after) != 1 || slices.Equal(before, after) {
		t.Errorf("a change took the listing from %v to %v, %v", before, after, err)
	}
}

func checkFetch(t *testing.T, address func(key string) string) {
	dir := openDir(t, address("in"))
	for name, text := range map[string]string{"b.lp": "B", "a.lp": "A", ".DS_Store": "", ".git/x": ""} {
		mustWrite(t, dir, name, text)
	}
	fetcher := store.Fetcher{Scratch: t.TempDir()}
	files, err := fetcher.Fetch(t.Context(), address("in"))
	if want := digest(digest("A") + "  a.lp\n" + digest("B") + "  b.lp\n"); err != nil || store.Digest(files) != want {
		t.Fatalf("the folder gave %v, %v", files, err)
	}
	fetcher.One = true
	files, err = fetcher.Fetch(t.Context(), address("in/b.lp"))
	if err != nil || store.Digest(files) != digest("B") {
		t.Fatalf("the file gave %v, %v", files, err)
	}
	if data, _ := os.ReadFile(files[0].Path); string(data) != "B" {
		t.Errorf("the copy holds %q", data)
	}
	for _, key := range []string{"in", "in/absent.lp"} {
		if _, err := fetcher.Fetch(t.Context(), address(key)); !input.IsError(err) || !strings.Contains(err.Error(), key) {
			t.Errorf("%s gave %v", key, err)
		}
	}
}

func TestLocalFolder(t *testing.T) {
	root := filepath.Join(t.TempDir(), "with space")
	checkDir(t, openDir(t, filepath.Join(root, "dir")))
	checkFetch(t, func(key string) string { return filepath.Join(root, key) })
}

func TestWebErrorsHideTheSignature(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/model.lp":
			_, _ = io.WriteString(w, r.URL.Query().Get("sig"))
		case "/busy":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/cut":
			panic(http.ErrAbortHandler)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	fetcher := store.Fetcher{Scratch: t.TempDir()}
	files, err := fetcher.Fetch(t.Context(), server.URL+"/model.lp?sig=SECRET")
	if err != nil || files[0].SHA256 != digest("SECRET") || files[0].Name != server.URL+"/model.lp" {
		t.Errorf("got %v, %v", files, err)
	}
	for path, final := range map[string]bool{"/absent": true, "/busy": false, "/cut": false} {
		_, err := fetcher.Fetch(t.Context(), server.URL+path+"?sig=SECRET")
		if err == nil || input.IsError(err) != final || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s gave %v", path, err)
		}
	}
}
