package store_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// serve points all three clouds' clients at one local handler, with made-up keys.
// It returns an address on it for each kind of source, given a key.
func serve(t *testing.T, handler http.HandlerFunc) func(key string) map[string]string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	host := strings.TrimPrefix(server.URL, "http://")
	setAWSKeys(t)
	t.Setenv("STORAGE_EMULATOR_HOST", host)
	t.Setenv("GCE_METADATA_HOST", host)
	t.Setenv("AZURE_STORAGE_ACCOUNT", "test")
	t.Setenv("AZURE_STORAGE_KEY", base64.StdEncoding.EncodeToString([]byte("test-secret")))
	return func(key string) map[string]string {
		return map[string]string{
			"web":   server.URL + "/plans/" + key,
			"s3":    "s3://plans/" + key + "?use_path_style=true&endpoint=" + server.URL,
			"gcs":   "gs://plans/" + key + "?anonymous=true",
			"azure": "azblob://plans/" + key + "?protocol=http&localemu=true&domain=" + host,
		}
	}
}

func fetch(t *testing.T, uri string) ([]store.File, error) {
	return store.Fetcher{Scratch: t.TempDir()}.Fetch(t.Context(), uri)
}

func TestAServerThatStallsOrIsAlwaysBusyTimesOut(t *testing.T) {
	store.SetStallLimit(t, 100*time.Millisecond)
	addresses := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.Contains(r.URL.String(), "busy"):
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		case strings.HasSuffix(r.URL.Path, "half"):
			w.Header().Set("Content-Length", "100")
			w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
			_, _ = io.WriteString(w, "Minimize")
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	})
	for _, key := range []string{"silent", "silent/", "half", "busy", "busy/"} {
		for cloud, uri := range addresses(key) {
			_, err := fetch(t, uri)
			if input.IsError(err) || !regexp.MustCompile("timed out|503").MatchString(fmt.Sprint(err)) {
				t.Errorf("%s on %s gave %v", key, cloud, err)
			}
		}
	}
}

func gzipped(text string) string {
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	_, _ = io.WriteString(zipped, text)
	_ = zipped.Close()
	return data.String()
}

func TestAGzipFileKeepsItsDigestWhateverItsContentEncoding(t *testing.T) {
	file := gzipped("Minimize x")
	addresses := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body := file
		if strings.Contains(r.URL.Path, "twice") {
			body = gzipped(file)
		}
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		_, _ = io.WriteString(w, body)
	})
	want := map[string]string{addresses("twice.lp.gz")["web"]: file, addresses("plain.lp")["web"]: "Minimize x"}
	for _, uri := range addresses("model.lp.gz") {
		want[uri] = file
	}
	for uri, contents := range want {
		if files, err := fetch(t, uri); err != nil || files[0].SHA256 != digest(contents) {
			t.Errorf("%s gave %v, %v", uri, files, err)
		}
	}
}

func TestARedirectDoesNotPassOnTheSignature(t *testing.T) {
	addresses := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/plans/signed" {
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, r.Referer())
	})
	if files, err := fetch(t, addresses("signed?sig=SECRET")["web"]); err != nil || files[0].SHA256 != store.EmptySHA256 {
		t.Errorf("got %v, %v", files, err)
	}
}

func TestAzuresLiteralNamesAndFolderFiles(t *testing.T) {
	blobs := map[string]string{"line#1/2025": "", "line#1/2025/week#2 50%.lp": "B", "line#1/a.lp": "A"}
	addresses := serve(t, func(w http.ResponseWriter, r *http.Request) {
		now := time.Now().UTC().Format(http.TimeFormat)
		if r.URL.Query().Get("comp") == "list" {
			fmt.Fprint(w, "<EnumerationResults><Blobs>")
			for _, name := range slices.Sorted(maps.Keys(blobs)) {
				if strings.HasPrefix(name, r.URL.Query().Get("prefix")) {
					const blob = "<Blob><Name>%s</Name><Properties><Last-Modified>%s</Last-Modified><Content-Length>%d</Content-Length></Properties></Blob>"
					fmt.Fprintf(w, blob, name, now, len(blobs[name]))
				}
			}
			fmt.Fprint(w, "</Blobs></EnumerationResults>")
			return
		}
		contents, found := blobs[strings.TrimPrefix(r.URL.Path, "/test/plans/")]
		w.Header().Set("Last-Modified", now)
		if !found {
			w.Header().Set("x-ms-error-code", "BlobNotFound")
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, contents)
	})
	files, err := fetch(t, addresses("line#1")["azure"])
	if err != nil || len(files) != 2 || files[0].Base != "2025/week#2 50%.lp" || files[0].SHA256 != digest("B") {
		t.Errorf("the folder gave %v, %v", files, err)
	}
	if files, err := fetch(t, addresses("line#1/a.lp")["azure"]); err != nil || files[0].SHA256 != digest("A") {
		t.Errorf("the file gave %v, %v", files, err)
	}
	if _, err := fetch(t, addresses("line#1/b.lp")["azure"]); !input.IsError(err) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestAThrottledFirstWriteIsRepeated(t *testing.T) {
	var writes atomic.Int32
	addresses := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if writes.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, "{}")
	})
	if err := openDir(t, addresses("out")["gcs"]).Write(t.Context(), "started", nil); err != nil || writes.Load() != 2 {
		t.Errorf("%d writes gave %v", writes.Load(), err)
	}
}
