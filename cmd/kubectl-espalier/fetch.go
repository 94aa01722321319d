package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/solvercore/store"
)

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
			return errors.Join(res.save(cmd.Context(), args[1], cmd.OutOrStdout()), res.close())
		},
	}
	addRunFlag(cmd, &run)
	return cmd
}

// save writes each file whole or not at all, and lists those that it wrote.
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
	for _, file := range res.files {
		if !filepath.IsLocal(file.Name) {
			return fmt.Errorf("%q is not a plain file name", file.Name)
		}
		if err := target.Stream(ctx, file.Name, func(to io.Writer) error { return res.copyChecked(file, to) }); err != nil {
			return err
		}
		fmt.Fprintln(list, filepath.Join(dir, file.Name))
	}
	return nil
}
