package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/store"
)

// parallelCopies hides a store's latency when a folder has many models.
const parallelCopies = 8

func newFetch(c *cluster) *cobra.Command {
	var run string
	cmd := &cobra.Command{
		Use:   "fetch KIND/NAME DIR",
		Short: "Copy a result's files into a folder, and check them against their digests",
		Long: `Copy a result's files into a folder, and check them against their digests.
A solve that has not finished gives its best solution so far, or on a schedule its last good result.`,
		Example: "  kubectl espalier fetch solvejob/week-37 week-37/",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			res, err := c.openResult(cmd.Context(), args[0], run)
			if err != nil {
				return err
			}
			return errors.Join(c.saveWithModels(cmd.Context(), res, args[1], cmd.OutOrStdout()), res.close())
		},
	}
	addRunFlag(cmd, &run)
	return cmd
}

// save writes each file whole or not at all, and then lists them.
func (res *result) save(ctx context.Context, dir string, list io.Writer) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	target, err := store.OpenDir(ctx, dir)
	if err != nil {
		return err
	}
	defer target.Close()
	var copies errgroup.Group
	copies.SetLimit(parallelCopies)
	for _, file := range res.files {
		copies.Go(func() error {
			if !filepath.IsLocal(file.Name) {
				return fmt.Errorf("%q is not a plain file name", file.Name)
			}
			return target.Stream(ctx, file.Name, func(to io.Writer) error { return res.copyChecked(file, to) })
		})
	}
	if err := copies.Wait(); err != nil {
		return err
	}
	for _, file := range res.files {
		fmt.Fprintln(list, filepath.Join(dir, file.Name))
	}
	return nil
}
