package optimize_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/optimize"
)

// backwards answers what it is sent together from its end, as slow workers might, and is cut off after a number of answers.
type backwards struct {
	evaluate.Evaluator
	answered []int
	limit    int
	// atLimit sees the journal as a kill would leave it.
	atLimit func()
}

func (b *backwards) EvaluateAll(ctx context.Context, requests <-chan evaluate.Request, done func(evaluate.Response) error) error {
	for first := range requests {
		batch := []evaluate.Request{first}
		for synctest.Wait(); ; synctest.Wait() {
			next, more := receiveNow(requests)
			if !more {
				break
			}
			batch = append(batch, next)
		}
		for _, request := range slices.Backward(batch) {
			if b.atLimit != nil && len(b.answered) == b.limit {
				synctest.Wait()
				b.atLimit()
				return context.Canceled
			}
			response, err := b.Evaluate(ctx, request)
			b.answered = append(b.answered, response.ID)
			if err = errors.Join(err, done(response)); err != nil {
				return err
			}
		}
	}
	return nil
}

func receiveNow(requests <-chan evaluate.Request) (request evaluate.Request, received bool) {
	select {
	case request, received = <-requests:
	default:
	}
	return request, received
}

// A resumed run must match an unbroken one (anyoptimization/pymoo#558).
func TestRaisingTheBudgetMatchesAnUnbrokenRun(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		config := configOf(method, problemOf(t, parts(30), plane...), bowl, 300)
		config.Workers = 4
		unbroken := mustRun(t, config)

		batcher := &backwards{Evaluator: config.Batcher.(evaluate.Workers).Evaluator}
		config.Journal, config.CommitInterval, config.Batcher, config.MaxEvaluations = journalIn(t), time.Hour, batcher, 137
		mustRun(t, config)
		config.MaxEvaluations, config.Workers = 300, 7 // other hardware
		if diff := cmp.Diff(export(t, unbroken), export(t, mustRun(t, config))); diff != "" || len(batcher.answered) != 300 {
			t.Errorf("%d evaluations ran; %.2000s", len(batcher.answered), diff)
		}
	})
}

// A kill must lose no finished evaluation, and the interrupted one must run again (optuna/optuna#6283).
func TestAKilledRunResumes(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		config := configOf(method, problemOf(t, parts(30), plane...), bowl, 94)
		config.BatchSize = 3
		unbroken := export(t, mustRun(t, config))

		written, left := journalIn(t), journalIn(t)
		batcher := &backwards{Evaluator: config.Batcher.(evaluate.Workers).Evaluator, limit: 70, atLimit: func() {
			if err := os.CopyFS(left.URI(), os.DirFS(written.URI())); err != nil {
				t.Error(err)
			}
		}}
		config.Journal, config.Batcher = written, batcher
		if _, err := optimize.Run(t.Context(), config); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		for _, name := range []string{"cut.jsonl.1.tmp", "torn.jsonl"} {
			if err := os.WriteFile(filepath.Join(left.URI(), name), []byte(`{"evaluation":{"request":{"id":71,`), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		config.Journal, batcher.atLimit = left, nil
		if diff := cmp.Diff(unbroken, export(t, mustRun(t, config))); diff != "" || len(batcher.answered) != 94 {
			t.Errorf("%d evaluations ran; %.2000s", len(batcher.answered), diff)
		}
	})
}

func TestTwoWritersLeaveOneHistory(t *testing.T) {
	config := configOf("auto", problemOf(t, parts(30), plane...), bowl, 20)
	first, second := journalIn(t), journalIn(t)
	config.Journal = first
	mustRun(t, config)
	config.Journal, config.MaxEvaluations = second, 25
	want := export(t, mustRun(t, config))
	if err := os.CopyFS(second.URI(), os.DirFS(first.URI())); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, export(t, mustRun(t, config))); diff != "" {
		t.Error(diff)
	}
	if err := second.Write(t.Context(), "later.jsonl", []byte(`{"formatVersion":3}`)); err != nil {
		t.Fatal(err)
	}
	if _, err := optimize.Run(t.Context(), config); !input.IsError(err) {
		t.Errorf("a newer journal gave %v", err)
	}
}

// A change to the catalogue must not cost the history (optuna/optuna#2328).
func TestHistoryFollowsRowIDs(t *testing.T) {
	var evaluated []string
	f := func(in inputs) evaluate.Response {
		evaluated = append(evaluated, in["id"].(string))
		return evaluate.Response{Objective: in.get("size")}
	}
	forEachMethod(t, func(t *testing.T, method string) {
		folder, lines := journalIn(t), parts(6)
		run := func() *optimize.Result {
			config := configOf(method, problemOf(t, lines), f, 50)
			config.Journal, evaluated = folder, nil
			return mustRun(t, config)
		}
		run()
		lines = []string{lines[0], lines[6], "new,9,A", lines[5], lines[4], "p2,30,C", lines[2]}
		result := run()
		if slices.Sort(evaluated); !slices.Equal(evaluated, []string{"new", "p2"}) || result.Evaluations != 6 || result.History.Best.Cost() != 2 {
			t.Errorf("evaluated %v, for %d in all and a best of %v", evaluated, result.Evaluations, result.History.Best.Cost())
		}
		if notes := strings.Join(result.Notes, "\n"); !strings.Contains(notes, "2 evaluations in the journal are not reused") || !strings.Contains(notes, "id p2") {
			t.Errorf("the notes are %q", notes)
		}
	})
}
