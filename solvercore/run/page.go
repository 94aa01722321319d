package run

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// PageFile is a result's HTML report.
const PageFile = "report.html"

// opener is a result's folder.
type opener interface {
	Open(ctx context.Context, name string) (io.ReadCloser, error)
}

func filesOf(ctx context.Context, folder opener) report.Files {
	return func(name string) (io.ReadCloser, error) { return folder.Open(ctx, name) }
}

func writePage(ctx context.Context, w io.Writer, folder opener, views []report.View) error {
	return report.Write(w, filesOf(ctx, folder), views...)
}

// Page rebuilds the report of the result in a folder, and returns where that is, with no secrets.
func Page(ctx context.Context, uri string, views []report.View) (page []byte, found string, err error) {
	root, err := store.OpenDir(ctx, uri)
	if err != nil {
		return nil, "", err
	}
	defer root.Close()
	var html bytes.Buffer
	err = writePage(ctx, &html, root, views)
	return html.Bytes(), redact.Addresses(root.URI()), err
}

// IsResultFile reports whether a path is that of a file from which [Page] could build a report.
func IsResultFile(name string) bool {
	_, err := os.Stat(name)
	_, recordErr := os.Stat(filepath.Join(filepath.Dir(name), report.RecordFile))
	return err == nil && recordErr == nil && !strings.EqualFold(filepath.Ext(name), filepath.Ext(PageFile))
}
