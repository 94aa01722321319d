// Package store reads sources and keeps results, in local folders and in object stores.
package store

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // azblob://
	_ "gocloud.dev/blob/gcsblob"   // gs://
	_ "gocloud.dev/blob/s3blob"    // s3://

	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
)

// address is a place in an object store. The key is literal, as the stores' own tools take it.
type address struct {
	scheme, bucket, key string
	query               string // settings of the bucket, such as its endpoint, with the leading "?"
}

var schemePattern = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*)://`)

// IsPath reports whether a URI is a local path.
func IsPath(uri string) bool { return !schemePattern.MatchString(uri) }

func isWeb(uri string) bool {
	return strings.HasPrefix(uri, "https://") || strings.HasPrefix(uri, "http://")
}

func parseAddress(uri string) (address, error) {
	var a address
	place, query, hasQuery := strings.Cut(uri, "?")
	if hasQuery {
		a.query = "?" + query
	}
	a.scheme, place, _ = strings.Cut(place, "://")
	a.bucket, a.key, _ = strings.Cut(place, "/")
	a.key = strings.Trim(a.key, "/")
	switch {
	case a.scheme != "s3" && a.scheme != "gs" && a.scheme != "azblob":
		return a, input.Errorf("%s: %q is not a kind of store; use a path, s3://, gs:// or azblob://", redact.Addresses(uri), a.scheme)
	case a.bucket == "":
		return a, input.Errorf("%s: no bucket is named", redact.Addresses(uri))
	case strings.ContainsAny(a.bucket, ":@"):
		return a, input.Errorf("%s: credentials go in the environment, not in the address", redact.Addresses(uri))
	}
	return a, nil
}

func (a address) String() string {
	return strings.TrimSuffix(a.scheme+"://"+a.bucket+"/"+a.key, "/") + a.query
}

func (a address) openBucket(ctx context.Context) (*blob.Bucket, error) {
	return blob.OpenBucket(ctx, a.scheme+"://"+a.bucket+a.query)
}

// Within returns the name that a place has in a folder, or "" if it lies elsewhere or is the folder itself.
func Within(folder, place string) string {
	whole := func(uri string) string {
		if uri != "" && IsPath(uri) {
			uri, _ = filepath.Abs(uri)
		}
		return strings.TrimRight(redact.Addresses(uri), "/")
	}
	if inside, found := strings.CutPrefix(whole(place), whole(folder)+"/"); found && folder != "" {
		return inside
	}
	return ""
}
