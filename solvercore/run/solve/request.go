package solve

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// request is one solve, as an engine's side sees it.
type request struct {
	spec *v1alpha1.SolveJobSpec
	// policy and warmStart may be nil.
	policy    *policy.Policy
	warmStart *store.File
	// resumed says that the warm start is an earlier attempt's solution.
	resumed bool
	// helper is the pod's place among those that cooperate, and 0 for the leader or a solve by itself.
	helper int
	// limits gives what is left of the limits at the time of the call.
	limits func() milp.Limits
	// observe takes the engine's progress.
	observe func(milp.Progress)
	// incumbent takes each better solution, which has been checked. It is encoded later, and only if it is to be stored.
	incumbent func(objective float64, encode encoder)
	// offers brings better solutions from other pods, each as the text of a warm start.
	offers <-chan []byte
	// update sets figures that only the engine's side knows.
	update func(func(*v1alpha1.SolveReport))
	// engineLog, if set, takes the MILP engines' own logs.
	engineLog io.Writer
	// announce shows a line at once.
	announce func(line string)
	// note tells the user something that the figures do not.
	note func(format string, args ...any)
}

// answer is what an engine found.
type answer struct {
	milp.Outcome
	// files hold the solution, if there is one. The first can be read back as a warm start.
	files []answerFile
	// extras are stored if they have room.
	extras []answerFile
	// stale says that the outcome has changed since the files, some of which state it, were written.
	stale bool
}

type answerFile struct {
	name string
	data []byte
}

// An encoder returns the files of [answer.files]. It may be called from any goroutine.
type encoder func() ([]answerFile, error)

func filesByName(files []answerFile) map[string][]byte {
	byName := map[string][]byte{}
	for _, file := range files {
		byName[file.name] = file.data
	}
	return byName
}

// filesInOrder is the inverse of [filesByName] for [answer.files].
func filesInOrder(byName map[string][]byte) (files []answerFile) {
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if file := (answerFile{name, byName[name]}); isStart(name) {
			files = slices.Insert(files, 0, file)
		} else {
			files = append(files, file)
		}
	}
	return files
}

// isStart reports whether a result's file is the one that serves as a warm start.
func isStart(name string) bool { return name == SolutionFile || name == ScheduleJSONFile }

// decodeOffers passes on each offer that can be decoded, until ctx ends.
func decodeOffers[T any](ctx context.Context, offers <-chan []byte, decode func([]byte) (T, error)) <-chan T {
	decoded := make(chan T, 1)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case text := <-offers:
				if solution, err := decode(text); err == nil {
					replace(decoded, solution)
				}
			}
		}
	}()
	return decoded
}

// replace puts a value in a channel of size 1 that has one sender, in place of any that is still there.
func replace[T any](latest chan T, value T) {
	select {
	case <-latest:
	default:
	}
	latest <- value
}

// solve hands the problem to its engine.
func solve(ctx context.Context, r request, p problem.Problem) (answer, error) {
	if p.Shop != nil {
		return solveShop(ctx, r, p.Plan)
	}
	return solveMILP(ctx, r, p.Model)
}

// maxAnswerBytes bounds the size of the files that hold a solution.
func maxAnswerBytes(p problem.Problem) int64 {
	if p.Shop != nil {
		return p.Plan.MaxTimetableBytes()
	}
	return maxSolutionBytes(p.Model)
}
