package run

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/report"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// PageFile is a result's HTML report.
const PageFile = "report.html"

// opener is a result's folder.
type opener interface {
	Open(ctx context.Context, name string) (io.ReadCloser, error)
}

func writePage(ctx context.Context, w io.Writer, folder opener, views []report.View) error {
	return report.Write(w, func(name string) (io.ReadCloser, error) { return folder.Open(ctx, name) }, views...)
}

// Page rebuilds the report of a result, given its result.json or any folder above that. Among several results it
// takes the latest, and returns where that is.
func Page(ctx context.Context, uri string, views []report.View) (page []byte, found string, err error) {
	if store.IsPath(uri) {
		info, err := os.Stat(uri)
		if err != nil {
			return nil, "", input.Errorf("%w", err)
		}
		if !info.IsDir() {
			uri = filepath.Dir(uri)
		}
	}
	root, err := store.OpenDir(ctx, uri)
	if err != nil {
		return nil, "", err
	}
	defer root.Close()
	names, err := root.List(ctx, "")
	if err != nil {
		return nil, "", err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return path.Base(name) != report.RecordFile })
	if len(names) == 0 {
		return nil, "", input.Errorf("%s holds no %s; name the folder that a run saved", redact.Addresses(uri), report.RecordFile)
	}
	if !slices.Contains(names, report.RecordFile) {
		// An attempt's folder is named after the time at which it began.
		latest := slices.MaxFunc(names, func(a, b string) int { return cmp.Compare(path.Base(path.Dir(a)), path.Base(path.Dir(b))) })
		root = root.Sub(path.Dir(latest))
	}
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
