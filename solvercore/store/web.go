package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
)

const maxRedirects = 10

var webClient = &http.Client{CheckRedirect: func(request *http.Request, earlier []*http.Request) error {
	request.Header.Del("Referer") // it would hand a signed query to the next server
	if len(earlier) >= maxRedirects {
		return fmt.Errorf("stopped after %d redirects", maxRedirects)
	}
	return nil
}}

// isGzipFile reports whether a file's own bytes are compressed. Servers often label such a file with
// Content-Encoding: gzip, and a client that undid that would give bytes with another digest.
func isGzipFile(name string) bool { return strings.EqualFold(path.Ext(name), ".gz") }

func (f Fetcher) listWeb(ctx context.Context, uri string) (*Listing, error) {
	name := redact.Addresses(uri)
	ctx, guard := newStallGuard(ctx, stallLimit)
	defer guard.end()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, uri, nil)
	if err != nil {
		return nil, input.Errorf("%s is not a valid address", name)
	}
	if isGzipFile(name) {
		request.Header.Set("Accept-Encoding", "gzip") // the client then leaves the body as it comes
	}
	response, err := webClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, guard.explain(errors.Unwrap(err))) // the outer error repeats the query
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout:
		return nil, fmt.Errorf("%s: the server answered %s", name, response.Status)
	case code == http.StatusNotFound:
		return nil, input.Missingf("%s: the server answered %s", name, response.Status)
	case code != http.StatusOK:
		return nil, input.Errorf("%s: the server answered %s", name, response.Status)
	case response.ContentLength > MaxFileBytes:
		return nil, tooLarge(name)
	}
	var body io.Reader = guard.body(response.Body)
	if response.Header.Get("Content-Encoding") == "gzip" {
		body = withOneGzipLayer(body)
	}
	return Single(f.Copy(name, body))
}

// withOneGzipLayer undoes the work of a server that has compressed a .gz file again on its way.
func withOneGzipLayer(body io.Reader) io.Reader {
	const gzipMagic = "\x1f\x8b"
	var consumed bytes.Buffer
	var start [len(gzipMagic)]byte
	if inner, err := gzip.NewReader(io.TeeReader(body, &consumed)); err == nil {
		_, _ = io.ReadFull(inner, start[:]) // a fault shows when the body is read in earnest
	}
	whole := io.MultiReader(&consumed, body)
	if string(start[:]) != gzipMagic {
		return whole
	}
	inner, _ := gzip.NewReader(whole) // the same header has just been read
	return inner
}
