package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

const reportFile = "report.html"

// reportPolicy lets a page run its own scripts and do nothing else. A pod wrote it, and a pod may run anyone's program.
const reportPolicy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; " +
	"form-action 'none'; sandbox allow-scripts allow-modals allow-downloads"

func newView(c *cluster) *cobra.Command {
	var run string
	var port uint16
	var open bool
	cmd := &cobra.Command{
		Use:     "view KIND/NAME",
		Short:   "Show a result's report in a browser, until Ctrl-C",
		Example: "  kubectl espalier view solvejob/week-37",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			res, err := c.openResult(cmd.Context(), args[0], run)
			if err != nil {
				return err
			}
			err = res.serve(cmd.Context(), port, func(address string) {
				fmt.Fprintln(cmd.OutOrStdout(), address)
				if open {
					browser.Stdout, browser.Stderr = io.Discard, io.Discard
					_ = browser.OpenURL(address) // with no browser, the printed address serves
				}
			})
			return errors.Join(err, res.close())
		},
	}
	addRunFlag(cmd, &run)
	cmd.Flags().Uint16Var(&port, "port", 0, "the port on 127.0.0.1 (default any free one)")
	cmd.Flags().BoolVar(&open, "open", true, "open a browser")
	return cmd
}

// serve answers on the loopback address until ctx ends. Its random path keeps out the machine's other users, and other web pages.
func (res *result) serve(ctx context.Context, port uint16, ready func(address string)) error {
	if !slices.ContainsFunc(res.files, func(file v1alpha1.Artifact) bool { return file.Name == reportFile }) {
		return errors.New("that result has no report; a run writes one when it ends")
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return err
	}
	root := "/" + rand.Text() + "/"
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+root+"{name...}", res.serveFile)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	go ready("http://" + listener.Addr().String() + root + reportFile)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (res *result) serveFile(w http.ResponseWriter, request *http.Request) {
	name := request.PathValue("name")
	files, err := res.readAll([]string{name})
	content, found := files[name]
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	} else if !found {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("Content-Security-Policy", reportPolicy)
	w.Header().Set("Referrer-Policy", "no-referrer")
	http.ServeContent(w, request, name, time.Time{}, bytes.NewReader(content))
}
