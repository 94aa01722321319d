package lifecycle

import (
	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/kinds"
)

// A solve or training with several pods has two Jobs. The attempt's own Job runs the leader, which can do all the
// work alone, and alone decides how the run ends. The other runs helpers, which take tasks from the store.

// NeedsHelpers reports whether the helpers' Job is to be created. They start after the leader, so they cannot take its room.
func NeedsHelpers(r v1alpha1.Resource, seen *Observed) bool {
	status := r.RunStatus()
	leading := status.State == v1alpha1.StateRunning && len(status.Attempt.EmptyClaims) == 0 && seen.Inputs.Missing == ""
	return leading && keepsHelpers(r) && findJob(r, seen.Jobs, children.HelpersName(r)) == nil
}

func keepsHelpers(r v1alpha1.Resource) bool { return kinds.Of(r).Helpers > 0 && keepsFollowers(r) }

// keepsFollowers lets the pods that serve a run's own pod work on while it is replaced, unless it waits for room that they may hold.
func keepsFollowers(r v1alpha1.Resource) bool {
	status := r.RunStatus()
	return status.Attempt.Job != "" && !status.State.Finished() && !waitsForRoom(diagnose.CauseOf(r))
}
