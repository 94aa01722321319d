package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
)

const (
	recordFile = "result.json"
	// folderTime is how the name of a result's folder starts.
	folderTime = "20060102-150405"
)

func newResults(c *cluster) *cobra.Command {
	return &cobra.Command{
		Use:     "results KIND/NAME",
		Short:   "List a resource's kept results, newest first",
		Example: "  kubectl espalier results solvejob/deliveries",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := c.resource(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			kept, err := c.listKept(cmd.Context(), r)
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
			fmt.Fprintln(table, "RESULT\tTIME\tRUN HASH")
			for _, k := range kept {
				fmt.Fprintf(table, "%s\t%s\t%s\n", k.name, k.time.Format(time.RFC3339), k.runHash)
			}
			return table.Flush()
		},
	}
}

// keptResult is a result that still exists, whether or not the status lists it.
type keptResult struct {
	// name is that of its ConfigMap or its folder.
	name, runHash string
	time          time.Time
	place         v1alpha1.Artifacts
}

// listKept lists the results, newest first.
func (c *cluster) listKept(ctx context.Context, r v1alpha1.Resource) (kept []keptResult, err error) {
	if r.RunStatus().Folder == "" {
		kept, err = c.keptInConfigMaps(ctx, r)
	} else {
		kept, err = c.keptInStore(ctx, r)
	}
	slices.SortFunc(kept, func(a, b keptResult) int { return cmp.Or(b.time.Compare(a.time), cmp.Compare(b.name, a.name)) })
	return kept, err
}

func (c *cluster) keptInConfigMaps(ctx context.Context, r v1alpha1.Resource) ([]keptResult, error) {
	// By name, so that the results of a resource which was deleted and made again are found too.
	own := children.Labels(r)
	selector := fmt.Sprintf("--selector=%s=%s,%s=%s,%s=%s",
		children.LabelRole, children.RoleResult, children.LabelKind, own[children.LabelKind], children.LabelName, own[children.LabelName])
	const columns = `--output=custom-columns=A:.metadata.name,B:.metadata.creationTimestamp,C:.metadata.labels.espalier\.dev/run-hash`
	table, err := c.output(ctx, "get", "--no-headers", columns, selector, "configmaps")
	var kept []keptResult
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) == 3 {
			created, _ := time.Parse(time.RFC3339, fields[1]) // the API server wrote it
			kept = append(kept, keptResult{name: fields[0], time: created, runHash: fields[2], place: v1alpha1.Artifacts{ConfigMap: fields[0]}})
		}
	}
	return kept, err
}

func (c *cluster) keptInStore(ctx context.Context, r v1alpha1.Resource) ([]keptResult, error) {
	home := r.RunStatus().Folder
	from, err := c.open(ctx, r, "", home)
	if err != nil {
		return nil, err
	}
	names, err := from.list()
	var kept []keptResult
	for _, name := range names {
		parts := strings.Split(name, "/")
		if len(parts) != 3 || parts[2] != recordFile {
			continue
		}
		runHash, folder := parts[0], parts[1]
		if began, err := time.Parse(folderTime, folder[:min(len(folder), len(folderTime))]); err == nil {
			kept = append(kept, keptResult{name: folder, time: began, runHash: runHash, place: v1alpha1.Artifacts{URI: v1alpha1.JoinURI(home, path.Dir(name))}})
		}
	}
	return kept, errors.Join(err, from.close())
}

// openKept opens the newest result whose name or run hash starts so. The status keeps no digests for it.
func (c *cluster) openKept(ctx context.Context, r v1alpha1.Resource, run string) (*result, error) {
	kept, err := c.listKept(ctx, r)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(kept, func(k keptResult) bool { return strings.HasPrefix(k.name, run) || strings.HasPrefix(k.runHash, run) })
	if i < 0 {
		return nil, fmt.Errorf("%s has no result %q; kubectl espalier results lists them", reference(r), run)
	}
	res, err := c.openArtifacts(ctx, r, &kept[i].place, "")
	if err != nil {
		return nil, err
	}
	names, err := res.list()
	if err != nil {
		return nil, errors.Join(err, res.close())
	}
	for _, name := range names {
		res.files = append(res.files, v1alpha1.Artifact{Name: name})
	}
	return res, nil
}
