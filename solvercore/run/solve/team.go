package solve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// Pods cooperate on one model as a concurrent portfolio: each searches under other settings, and they share incumbents
// and bounds through their checkpoints. The leader reads the helpers' and they read only its own, so the requests grow
// with the number of pods and not with its square. No pod ever waits for another.

const (
	// podsFolder lies in a run's folder, and holds the helpers' checkpoints.
	podsFolder = "pods"
	// sharingPause is the time between a pod's looks at the others, and the longest between its own checkpoints.
	sharingPause = time.Second
	// seedStride keeps the seeds of different pods' threads apart.
	seedStride = 100_003
)

var errAnswered = errors.New("the leader has stored the answer")

// team is one pod's view of those that solve its model.
type team struct {
	// index is 0 for the leader, which alone stores an answer.
	index int
	// run is the folder of the run hash.
	run *store.Dir
	// answered reports whether the leader has done so.
	answered func(context.Context) bool
}

// helps is false for a solve that has no team.
func (t *team) helps() bool { return t != nil && t.index > 0 }

// join points a helper's keeper at its own checkpoint, and returns the listener to the other pods.
func (t *team) join(k *keeper) *listener {
	helpers := t.run.Sub(podsFolder, k.identity.Problem)
	k.longestPause = sharingPause
	l := &listener{known: k.known, versions: map[string]string{}}
	identity := k.identity
	if t.helps() {
		l.dir, l.prefix = k.file.dir, k.file.name
		l.accepts = func(other *wire.Incumbent) bool { return continues(identity, other) }
		l.answered = t.answered
		k.file = checkpointFile{dir: helpers, name: fmt.Sprint(t.index, ".json.gz")}
		k.keepsProof = true
		return l
	}
	l.dir = helpers
	l.accepts = func(other *wire.Incumbent) bool { return other.Problem == identity.Problem }
	l.answered = func(context.Context) bool { return false }
	return l
}

// listener adopts the work of other pods. A request that fails only delays that.
type listener struct {
	dir      *store.Dir
	prefix   string
	accepts  func(*wire.Incumbent) bool
	answered func(context.Context) bool
	known    *best
	versions map[string]string
}

// listen returns a context that ends once the leader has answered. Stop takes a last look.
func (l *listener) listen(ctx context.Context) (_ context.Context, stop func()) {
	solving, cancel := context.WithCancelCause(ctx)
	stopLooking := every(solving, sharingPause, func(ctx context.Context) {
		l.look(ctx)
		if l.answered(ctx) {
			cancel(errAnswered)
		}
	})
	return solving, func() {
		stopLooking()
		cancel(nil)
		last, cancel := context.WithTimeout(ctx, lastSaveTimeout)
		defer cancel()
		l.look(last)
	}
}

func (l *listener) look(ctx context.Context) {
	checkpoints, _ := l.dir.Objects(ctx, l.prefix)
	changed := slices.DeleteFunc(checkpoints, func(file store.Object) bool { return l.versions[file.Name] == file.Version })
	read := make([]*wire.Incumbent, len(changed))
	_ = inParallel(len(changed), func(i int) error {
		data, err := l.dir.Read(ctx, changed[i].Name)
		if err == nil {
			read[i], err = wire.ReadIncumbent(data)
		}
		return err
	})
	for i, other := range read {
		if other == nil {
			continue
		}
		l.versions[changed[i].Name] = changed[i].Version
		if l.accepts(other) && l.known.adopt(other) {
			replace(l.known.offers, filesInOrder(other.Files)[0].data)
		}
	}
}

// vary sets a helper's search apart. The engines take turns, as they do among threads. Under a policy, the odd helpers
// do without it. It reports whether this one keeps the policy.
func vary(options *driver.Options, solver driver.Solver, helper int, hasPolicy bool) (keepsPolicy bool) {
	if helper == 0 || (hasPolicy && helper%2 == 0) {
		return hasPolicy
	}
	turn, variation := helper%len(solver.Engines), helper/len(solver.Engines)
	if len(options.UserParams) > 0 || options.Exact { // those choose the engine
		return false
	}
	options.Engine = solver.Engines[turn].Name()
	if variation > 0 {
		options.Params = solver.Engines[turn].Variation(variation)
	}
	return false
}

// helperVerdict asks for a helper that was interrupted to be replaced.
func helperVerdict(ctx context.Context) (kind.Verdict, error) {
	if err := ctx.Err(); err != nil {
		return kind.Verdict{}, err
	}
	return kind.ShardDone(), nil
}
