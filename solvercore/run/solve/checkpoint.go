package solve

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"sync"
	"time"

	"k8s.io/utils/ptr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/run/results"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// The pause between checkpoints doubles from the first to the longest. A quick solve writes none.
const (
	firstCheckpointPause   = time.Second
	longestCheckpointPause = 10 * time.Second
	// lastSaveTimeout keeps a store that is down from holding back an answer.
	lastSaveTimeout = 20 * time.Second
)

type checkpointFile struct {
	dir  *store.Dir
	name string
	// absent saves the request for a file that is known not to exist.
	absent bool
}

// checkpointEnding is that of the files in a folder of checkpoints.
const checkpointEnding = ".json.gz"

func (f checkpointFile) read(ctx context.Context) ([]byte, error) {
	if f.absent {
		return nil, fs.ErrNotExist
	}
	return f.dir.Read(ctx, f.name)
}

// keeper stores a solve's incumbent and bound as it goes, and brings back those of an earlier attempt.
// The search tree is not kept.
type keeper struct {
	env      kind.Env
	file     checkpointFile
	identity wire.Incumbent
	known    *best
	// deliver takes each state that has a new solution.
	deliver      func(snapshot)
	longestPause time.Duration
	// keepsProof is set in a helper, whose leader learns of a proof from the file.
	keepsProof bool

	// saved is what the file holds, if this attempt wrote it.
	saved *milp.Progress
	// exists says that the file is there, whoever wrote it.
	exists    bool
	delivered *float64
	warned    bool
}

// resume adopts a stored checkpoint if this solve may go on from it.
func (k *keeper) resume(ctx context.Context) error {
	data, err := k.file.read(ctx)
	k.exists = err == nil
	if errors.Is(err, fs.ErrNotExist) {
		data, err = k.env.Carried.Incumbent, nil
	}
	if err != nil {
		return results.Unusable(err)
	}
	if data == nil || k.env.Afresh {
		return nil
	}
	stored, err := wire.ReadIncumbent(data)
	if errors.Is(err, wire.ErrNewerFormat) {
		return input.Errorf("%s: %w", k.file.dir.URI(), err)
	}
	if err != nil {
		k.env.Status.Note("an earlier attempt's work is not used: %v", err)
		return nil
	}
	if continues(k.identity, stored) {
		k.identity.Maximize = stored.Maximize // which a solve does not know if a limit ended its reading
		k.known.setSense(stored.Maximize)
		k.known.adopt(stored)
	}
	return nil
}

// continues reports whether a solve goes on from a checkpoint: always if that one was cut off, and otherwise only if just
// the limits have changed. So a solve that is repeated, or compared with another engine or policy, starts from nothing.
func continues(solve wire.Incumbent, stored *wire.Incumbent) bool {
	return stored.Problem == solve.Problem && (!hasEnded(stored) || (stored.Settings == solve.Settings && stored.RunHash != solve.RunHash))
}

func hasEnded(stored *wire.Incumbent) bool {
	var figures v1alpha1.SolveReport
	_ = json.Unmarshal(stored.Report, &figures) // one that cannot be read is not adopted either
	return figures.Result != "" && figures.Result != string(milp.Interrupted)
}

// keep saves what has changed, until stop is called. When ctx ends it saves at once, as the engine may be slow to return.
func (k *keeper) keep(ctx context.Context) (stop func()) {
	keeping, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var saver sync.WaitGroup
	saver.Go(func() {
		interrupted := ctx.Done()
		for pause := firstCheckpointPause; ; pause = min(2*pause, k.longestPause) {
			select {
			case <-keeping.Done():
				return
			case <-interrupted:
				interrupted = nil
			case <-time.After(pause):
			}
			k.save(keeping, "")
		}
	})
	return func() {
		cancel()
		saver.Wait()
	}
}

// end stores the state in which the solve ended. After a proof there is nothing to go on from.
func (k *keeper) end(ctx context.Context, status milp.Status) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastSaveTimeout)
	defer cancel()
	if (k.keepsProof || !status.Proved()) && status != milp.NumericalFailure {
		k.save(ctx, status)
	} else if k.exists {
		_ = k.file.dir.Delete(ctx, k.file.name) // what it holds is still true
	}
}

// save never fails the solve, whose answer may yet reach the user another way. The status is empty while the solve runs.
func (k *keeper) save(ctx context.Context, status milp.Status) {
	state, err := k.known.snapshot()
	if status == "" {
		if k.saved != nil && k.saved.Objective == state.Objective && k.saved.Bound == state.Bound {
			return
		}
		if state.files != nil && !ptr.Equal(k.delivered, &state.Objective) {
			k.deliver(state)
			k.delivered = &state.Objective
		}
	}
	var data []byte
	if err == nil {
		data, err = encodeIncumbent(k.identity, state, status)
	}
	if err == nil {
		k.env.Carried.Send(data)
		k.exists = true
		err = k.file.dir.Write(ctx, k.file.name, data)
	}
	if err == nil {
		k.saved = &state.Progress
	} else if !k.warned && !errors.Is(ctx.Err(), context.Canceled) {
		k.warned = true
		k.env.Status.Note("a checkpoint could not be stored: %v", err)
	}
}

func encodeIncumbent(incumbent wire.Incumbent, state snapshot, status milp.Status) (_ []byte, err error) {
	figures := v1alpha1.SolveReport{Result: string(status)}
	setFigures(&figures, state.Progress)
	incumbent.Files = filesByName(state.files)
	if incumbent.Report, err = json.Marshal(figures); err != nil {
		return nil, err
	}
	return incumbent.Encode()
}

// resumeFirstRelease returns the solution in a checkpoint of format 1, which lay among the run's other checkpoints, or nil.
func (m *modelJob) resumeFirstRelease(ctx context.Context, checkpoints *store.Dir, known *best) ([]byte, error) {
	if m.env.Fresh || checkpoints == nil {
		return nil, nil
	}
	var stored struct {
		Solution []byte
		Bound    *float64
	}
	if found, err := results.ReadJSON(ctx, checkpoints, "interrupted.json", &stored); !found {
		return nil, err
	}
	if reason := distrust(m.problem, stored.Solution, nil); reason != "" {
		m.env.Status.Note("an earlier version's checkpoint was not used: %s", reason)
		return nil, nil
	}
	if stored.Bound != nil {
		known.adoptBound(*stored.Bound)
	}
	return stored.Solution, nil
}
