package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

func TestScheduledTraining(t *testing.T) {
	const daily = "schedule: '@every 24h', "
	const misspelt = "schedule: 'CRON_TZ=Europe/Olso 0 3 * * 1'"
	policies := func(want int) event {
		return is("policies", func(s *sim) int { return len(s.r.(*v1alpha1.TrainJob).Status.History) }, want)
	}
	day := after(24 * time.Hour)
	tell(t, map[string]story{
		"not yet":               {train, daily, []event{learns("a"), after(23 * time.Hour)}, "Succeeded Trained 1"},
		"missed checks are one": {train, daily, []event{learns("a"), after(100 * time.Hour), learns("a"), policies(1)}, "Succeeded Trained 2"},
		"new data":              {train, daily, []event{learns("a"), day, learns("b"), policies(2)}, "Succeeded Trained 2"},
		"no overlap":            {train, daily, []event{works, day, day}, "Running Running 1"},
		"after a failure":       {train, daily, []event{refused, day}, "Pending Starting 2"},
		"suspended":             {train, daily, []event{learns("a"), edit(daily + "suspend: true"), day}, "Succeeded Trained 1"},
		"a misspelt zone":       {train, misspelt, nil, "Failed InvalidSchedule 0: unknown time zone Europe/Olso"},
		"misspelt later":        {train, daily, []event{learns("a"), edit(misspelt), day, policies(1)}, "Failed InvalidSchedule 1"},
		"misspelt while busy":   {train, daily, []event{works, edit(misspelt), liveJobs(0)}, "Failed InvalidSchedule 1"},
		"mended":                {train, misspelt, []event{edit(daily)}, "Pending Starting 1"},
		"removed":               {train, misspelt, []event{edit("")}, "Pending Starting 1"},
		"no such minute":        {train, "schedule: '61 * * * *'", nil, "Failed InvalidSchedule 0: 61"},
		"no such day":           {train, "schedule: '0 0 30 2 *'", nil, "Failed InvalidSchedule 0: never comes"},
	})
}

// solves ends a check with a new result.
func solves(objective int) event { return finishes(night(objective, "")) }

func night(objective int, more string) wire.Summary {
	return fake.Done("Optimal", fmt.Sprintf(`{"objective":%d%s}`, objective, more), map[string][]byte{"solution.sol": {byte(objective)}})
}

// findsNothingNew ends a check with the stored result of the first night.
func findsNothingNew() event {
	summary := night(1, "")
	summary.Unchanged = true
	return finishes(summary)
}

var findsNoFile = finishes(wire.Summary{ExitCode: wire.ExitBadInput, Reason: wire.ReasonInputMissing, Message: "week.mps does not exist"})

func looksAgainIn(want time.Duration) event {
	return is("the wait", func(s *sim) time.Duration { return s.r.RunStatus().NextCheckTime.Sub(s.seen.Now) }, want)
}

// goodResults checks the history's objectives, and that the last good result is its first entry with the files.
func goodResults(want ...float64) event {
	return is("the history", func(s *sim) (got []float64) {
		status := s.r.(*v1alpha1.SolveJob).Status
		for _, entry := range status.History {
			got = append(got, *entry.Objective)
		}
		if status.LastGood.URI != status.History[0].URI || len(status.LastGood.Files) == 0 || status.History[0].Files != nil {
			s.Errorf("the last good result is %+v", status.LastGood)
		}
		return got
	}, want)
}

func TestScheduledSolve(t *testing.T) {
	const polls, nightly = "schedule: '@every 10m', ", "schedule: '0 3 * * *', "
	tick, toThree := after(10*time.Minute), after(15*time.Hour)
	var fortnight []event
	for day := range 14 {
		fortnight = append(fortnight, solves(day), tick)
	}
	tell(t, map[string]story{
		"a new file":           {solve, polls, []event{solves(1), tick, goodResults(1), solves(2), goodResults(2, 1)}, "Succeeded Optimal 2"},
		"nothing new":          {solve, polls, []event{solves(1), tick, findsNothingNew(), goodResults(1), looksAgainIn(10 * time.Minute)}, "Succeeded Optimal 2"},
		"a failed night":       {solve, polls, []event{solves(1), tick, refused, expect("Failed BadInput 2"), goodResults(1), tick, solves(3), goodResults(3, 1)}, "Succeeded Optimal 3"},
		"an edit":              {solve, "", []event{solves(1), edit("seed: 1"), goodResults(1)}, "Pending Starting 2"},
		"a short history":      {solve, polls, append(slices.Clone(fortnight), goodResults(13, 12, 11, 10, 9, 8, 7, 6, 5, 4)), "Pending Starting 15"},
		"only what is kept":    {solve, polls + "keepResults: 2", append(slices.Clone(fortnight), goodResults(13, 12)), "Pending Starting 15"},
		"no overlap":           {solve, polls, []event{works, tick, tick, solves(1), looksAgainIn(10 * time.Minute)}, "Succeeded Optimal 1"},
		"no file, no schedule": {solve, "", []event{findsNoFile}, "Failed InputMissing 1"},
		"no file yet": {solve, nightly + "retries: 0", []event{
			findsNoFile, expect("Pending WaitingForInput 1: week.mps does not exist"), looksAgainIn(15 * time.Second),
			after(time.Minute), findsNoFile, looksAgainIn(time.Minute),
			after(5 * time.Hour), findsNoFile, looksAgainIn(15 * time.Minute),
			after(15 * time.Minute), solves(1),
		}, "Succeeded Optimal 4"},
		"a schedule that looks sooner": {solve, polls, []event{after(time.Hour), findsNoFile, looksAgainIn(10 * time.Minute)}, "Pending WaitingForInput 1"},
		"a deadline ends the wait":     {solve, nightly + "deadline: 10s", []event{findsNoFile, after(10 * time.Second), expect("Failed DeadlineExceeded 1"), toThree}, "Pending Starting 2"},
		"yesterday's file is still there": {solve, nightly, []event{
			solves(1), looksAgainIn(15 * time.Hour), toThree, findsNothingNew(), looksAgainIn(15 * time.Second),
			after(4 * time.Minute), findsNothingNew(), looksAgainIn(4 * time.Minute),
			after(56 * time.Minute), solves(2), looksAgainIn(23 * time.Hour),
		}, "Succeeded Optimal 4"},
		"it never comes": {solve, nightly, []event{
			solves(1), toThree, after(23*time.Hour + 55*time.Minute), findsNothingNew(), looksAgainIn(5 * time.Minute),
			after(5 * time.Minute), findsNothingNew(), looksAgainIn(15 * time.Second),
		}, "Succeeded Optimal 3"},
		"a cron line that polls": {solve, "schedule: '*/10 * * * *'", []event{solves(1), tick, findsNothingNew(), looksAgainIn(10 * time.Minute)}, "Succeeded Optimal 2"},
	})
}

func TestScheduledSolveFollowsThePolicyInService(t *testing.T) {
	const spec = "schedule: '@every 10m', policyRef: {name: plans}"
	tick := after(10 * time.Minute)
	waitsForHistory := trainJob(edit("schedule: '@daily'"), findsNoFile)
	slower := func(objective int, slowdown string) event { return finishes(night(objective, `,"slowdown":`+slowdown)) }
	speed := func(want string) event {
		return is("the condition", func(s *sim) string {
			return cmp.Or(meta.FindStatusCondition(s.r.RunStatus().Conditions, ConditionAsFastAsTrained), &metav1.Condition{}).Reason
		}, want)
	}
	tell(t, map[string]story{
		"from nothing": {solve, spec, []event{
			waitsForHistory, pinned(NoPolicy, ""), solves(1),
			trainJob(works), tick, pinned(NoPolicy, ""), solves(2),
			trainJob(learns("a")), tick, pinned(CurrentPolicy, "a"), solves(3),
			trainJob(learns("b")), tick, pinned(CurrentPolicy, "b"),
		}, "Pending Starting 4"},
		"after a wait for a file": {solve, spec, []event{trainJob(learns("a")), findsNoFile, trainJob(learns("b")), tick, pinned(CurrentPolicy, "b")}, "Pending Starting 2"},
		"slower, until retrained": {solve, spec, []event{
			trainJob(learns("a")), slower(1, "0.9"), tick, slower(2, "2"), speed("AsTrained"), tick, slower(3, "3"), speed("Slower"),
			trainJob(learns("b")), tick, slower(4, "1.1"), speed("AsTrained"),
		}, "Succeeded Optimal 4"},
	})
}

func TestNextCheck(t *testing.T) {
	friday := epoch.In(time.FixedZone("elsewhere", 5*3600))
	for line, want := range map[string]string{
		"0 3 * * 1":                     "2027-01-04T03:00:00Z",
		"CRON_TZ=Europe/Oslo 0 3 * * 1": "2027-01-04T02:00:00Z",
		"@daily":                        "2027-01-02T00:00:00Z",
	} {
		if schedule, err := parseSchedule(line, friday); err != nil || schedule.Next(friday).UTC().Format(time.RFC3339) != want {
			t.Errorf("%s: got %v, %v; want %s", line, schedule, err, want)
		}
	}
}
