package main

import (
	"crypto/md5"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// latency is about that of a small request to a cloud's store from within its region.
const latency = 20 * time.Millisecond

// bucket stands in for S3 on the loopback interface. It delays and counts each request.
type bucket struct {
	server *httptest.Server

	mutex    sync.Mutex
	objects  map[string]object
	requests map[string]int
}

type object struct {
	Key, ETag    string
	LastModified time.Time
	Size         int
	data         []byte
}

func newBucket() *bucket {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "bench", "AWS_SECRET_ACCESS_KEY": "bench", "AWS_SESSION_TOKEN": "", "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
	} {
		_ = os.Setenv(name, value)
	}
	b := &bucket{objects: map[string]object{}, requests: map[string]int{}}
	b.server = httptest.NewServer(b)
	return b
}

func (b *bucket) uri(folder string) string {
	return fmt.Sprintf("s3://bench/%s/?endpoint=%s&use_path_style=true", folder, b.server.URL)
}

// counts words the requests so far.
func (b *bucket) counts() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return fmt.Sprintf("%d writes, %d reads, %d listings, %d deletions",
		b.requests[http.MethodPut], b.requests[http.MethodGet], b.requests["LIST"], b.requests[http.MethodDelete])
}

func (b *bucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	time.Sleep(latency)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if r.URL.Query().Has("list-type") {
		b.requests["LIST"]++
		b.list(w, r.URL.Query().Get("prefix"), r.URL.Query().Get("continuation-token"))
		return
	}
	b.requests[strings.Replace(r.Method, http.MethodHead, http.MethodGet, 1)]++
	key := strings.TrimPrefix(r.URL.Path, "/bench/")
	stored, exists := b.objects[key]
	switch {
	case r.Method == http.MethodPut && exists && r.Header.Get("If-None-Match") != "":
		refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
	case r.Method == http.MethodPut:
		b.objects[key] = object{key, fmt.Sprintf(`"%x"`, md5.Sum(body)), time.Now().UTC(), len(body), body}
	case r.Method == http.MethodDelete:
		delete(b.objects, key)
	case !exists:
		refuse(w, http.StatusNotFound, "NoSuchKey")
	default:
		w.Header().Set("Content-Length", fmt.Sprint(stored.Size))
		_, _ = w.Write(stored.data)
	}
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

func (b *bucket) list(w io.Writer, prefix, after string) {
	const pageSize = 1000
	var page struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		IsTruncated           bool
		NextContinuationToken string `xml:",omitempty"`
		Contents              []object
	}
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(b.objects)), func(key string) bool { return !strings.HasPrefix(key, prefix) || key <= after })
	slices.Sort(keys)
	if len(keys) > pageSize {
		keys = keys[:pageSize]
		page.IsTruncated, page.NextContinuationToken = true, keys[pageSize-1]
	}
	for _, key := range keys {
		page.Contents = append(page.Contents, b.objects[key])
	}
	_ = xml.NewEncoder(w).Encode(page)
}
