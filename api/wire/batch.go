package wire

import (
	"path"
	"strconv"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// A SimulationBatch is one Indexed Job whose pods all get the same task. No shard waits for another.
// Each reports the counts of the whole batch. One that finds every design finished writes the result and
// has the artifacts in its summary; the others end with [ReasonShardDone]. One that sees too many
// failures ends with [ExitNoSolution], so that the Job's failure policy stops the rest.
//
// An OptimizeRun that is spread hands out designs through a folder within [BatchesFolder], and reports the
// folder's number as status.batch. The manager keeps one SimulationBatch for that number, with the parent's
// output. Its shards stay until the search ends, and then end with [ReasonShardDone]. If no shard shows a
// sign of life for a minute, the parent evaluates the designs itself, so no quota can deadlock it.
const (
	// SpreadEnv, if it is not empty, tells an OptimizeRun's pod that the manager will make its SimulationBatches.
	SpreadEnv = "ESPALIER_SPREAD"

	// MaxFailuresBytes caps the failures in a batch's report, as JSON.
	MaxFailuresBytes = 8 << 10

	// ReasonShardDone ends a shard that has done its part and has no artifacts.
	ReasonShardDone = "ShardDone"
)

// BatchesFolder lies in the folder of an OptimizeRun's run, and has a numbered folder for each batch.
const BatchesFolder = "batches"

// batchFolder holds the designs, and all the work, of a SimulationBatch that serves an OptimizeRun.
func batchFolder(namespace string, batch *v1alpha1.OptimizeRunBatch) string {
	parent := &v1alpha1.OptimizeRun{}
	parent.Namespace, parent.Name = namespace, batch.Name
	return path.Join(ResourceFolder(parent), batch.RunHash, BatchesFolder, strconv.Itoa(int(batch.Batch)))
}
