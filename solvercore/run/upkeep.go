package run

import (
	"context"
	"fmt"
	"path"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
)

// upkeep is what follows a run's end. Each step can be repeated, and is whenever a stored result is reported again,
// so a step that a kill or an outage cut short is made good.
type upkeep struct {
	resource v1alpha1.Resource
	job      kind.Job
	out      output
	options  Options
}

// afterGood follows a result that is complete. Its notes name the steps that failed without harm to that result.
func (u upkeep) afterGood(ctx context.Context, stored *results.Stored) (notes []string, err error) {
	if err := results.MarkLatest(ctx, u.out.Home, u.resource.RunStatus().RunHash, stored); err != nil {
		return nil, results.Unusable(err)
	}
	if archiver, ok := u.job.(kind.Archiver); ok {
		if err := archiver.Archive(ctx, u.out.Home, stored); err != nil {
			notes = append(notes, redact.Addresses(fmt.Sprintf("the history is incomplete: %v", err)))
		}
	}
	return append(notes, u.prune(ctx, stored.Folder)...), nil
}

// prune applies keepResults, given the folder of the present result. It returns a note if it fails.
func (u upkeep) prune(ctx context.Context, folder string) (notes []string) {
	retention := results.Retention{
		Count:       int(u.resource.RunSpec().KeepResults),
		Current:     path.Join(u.resource.RunStatus().RunHash, folder),
		Checkpoints: u.out.Checkpoints,
		Policies:    u.options.KeepPolicies,
		SpareRun:    u.resource.KindName() == "SimulationBatch" && u.options.Shard.Count > 1,
	}
	if retention.Count == 0 {
		return nil
	}
	if inService := u.options.Policy; inService != nil {
		retention.Policies = append([]string{inService.SHA256}, retention.Policies...)
	}
	kept, err := retention.Prune(ctx, u.out.Home)
	if pruner, ok := u.job.(kind.Pruner); ok && err == nil {
		err = pruner.Prune(ctx, u.out.Home, kept)
	}
	if err != nil {
		return []string{redact.Addresses(fmt.Sprintf("old results were not all deleted: %v", err))}
	}
	return nil
}
