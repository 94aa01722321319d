package store

import (
	"context"
	"io"
	"net/http"
	"strings"

	"cloud.google.com/go/storage"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

// newReader makes one request for a file.
func (d *Dir) newReader(ctx context.Context, name string) (io.ReadCloser, error) {
	ctx, guard := d.guard(ctx, stallLimit)
	content, err := d.request(ctx, d.key(name))
	if err != nil {
		guard.end()
		return nil, guard.explain(err)
	}
	return guard.body(content), nil
}

func (d *Dir) request(ctx context.Context, key string) (io.ReadCloser, error) {
	if isGzipFile(key) {
		ctx = policy.WithHTTPHeader(ctx, http.Header{"Accept-Encoding": {"identity"}}) // only Azure's client reads this
	}
	content, err := d.bucket.NewReader(ctx, key, &blob.ReaderOptions{BeforeRead: func(as func(any) bool) error {
		var s3Options *[]func(*s3.Options)
		if as(&s3Options) { // the client would print a line for each answer that has no checksum
			*s3Options = append(*s3Options, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })
		}
		var gcsObject **storage.ObjectHandle
		if as(&gcsObject) {
			*gcsObject = (*gcsObject).ReadCompressed(isGzipFile(key))
		}
		return nil
	}})
	if azure := d.literalAzure(key); azure != nil && isNotFound(err) {
		response, err := azure.NewBlobClient(key).DownloadStream(ctx, nil)
		return response.Body, err
	}
	return content, err
}

// literalAzure returns Azure's own client if gocloud would spell the key in its private way, such as __0x23__ for #.
// Files that we wrote have that spelling, and files that others wrote have the literal one.
func (d *Dir) literalAzure(key string) (client *container.Client) {
	if strings.ContainsAny(key, `#%?"`) {
		d.bucket.As(&client)
	}
	return client
}

func isNotFound(err error) bool {
	return gcerrors.Code(err) == gcerrors.NotFound || bloberror.HasCode(err, bloberror.BlobNotFound)
}
