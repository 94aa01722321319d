package lifecycle

import (
	"errors"
	"strings"
	"time"
	_ "time/tzdata" // the manager's image has no zone files

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/kinds"
)

// A late file is looked for again after as long as it is already late, within these bounds.
const (
	minLateInterval = 15 * time.Second
	maxLateInterval = 15 * time.Minute
)

// followSchedule starts a finished run again when its schedule says so. The manager cannot see the data; the pod can,
// and reports the stored result if nothing has changed. Counting from the last completion means that checks never
// overlap, and that any number of missed ones become one.
func followSchedule(r v1alpha1.Resource, now time.Time) {
	status, line := r.RunStatus(), kinds.Of(r).Schedule
	lastPlanned := status.NextCheckTime
	status.NextCheckTime = nil
	schedule, err := parseSchedule(line, now)
	if schedule == nil || err != nil {
		meta.RemoveStatusCondition(&status.Conditions, ConditionScheduled)
		return
	}
	why := diagnose.Because(diagnose.Scheduled, "The data is checked on the schedule %s", line)
	switch {
	case r.RunSpec().Suspend:
	case diagnose.CauseOf(r).Reason == diagnose.WaitingForInput && lastPlanned != nil:
		status.NextCheckTime = lastPlanned
	case diagnose.CauseOf(r).Reason == diagnose.WaitingForInput:
		status.NextCheckTime = timestamp(earliest(schedule.Next(now), lookAgain(status.StartTime.Time, now)))
	case status.State.Finished():
		next, due := nextCheck(r, schedule)
		if !now.Before(next) {
			beginCheck(r, due, now)
			break
		}
		status.NextCheckTime = timestamp(next)
		if due.Before(next) {
			why.Message += ". Nothing new had come by " + due.UTC().Format(time.RFC3339) + ", so it is checked sooner until something does"
		}
	}
	setCondition(r, ConditionScheduled, metav1.ConditionTrue, why)
}

// nextCheck is when to look at a finished run's data again, and the scheduled time that the look serves.
func nextCheck(r v1alpha1.Resource, schedule cron.Schedule) (next, due time.Time) {
	status := r.RunStatus()
	finished := status.CompletionTime.Time
	scheduled := schedule.Next(finished)
	if !modelIsLate(r, schedule) {
		return scheduled, scheduled
	}
	if again := lookAgain(status.Attempt.Due.Time, finished); again.Before(scheduled) {
		return again, status.Attempt.Due.Time
	}
	return scheduled, scheduled
}

// modelIsLate reports whether a solve found yesterday's model at the time set for today's.
// A schedule that repeats at an interval, or at least hourly, is polling, and expects nothing at any one time.
func modelIsLate(r v1alpha1.Resource, schedule cron.Schedule) bool {
	attempt := &r.RunStatus().Attempt
	_, isSolve := r.(*v1alpha1.SolveJob)
	_, isInterval := schedule.(cron.ConstantDelaySchedule)
	if !isSolve || isInterval || !attempt.Unchanged || attempt.Due == nil {
		return false
	}
	return schedule.Next(attempt.Due.Time).Sub(attempt.Due.Time) > time.Hour
}

func lookAgain(due, now time.Time) time.Time {
	return now.Add(min(max(now.Sub(due), minLateInterval), maxLateInterval))
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// beginCheck runs the same spec again, with the policy that is now in service.
func beginCheck(r v1alpha1.Resource, due, now time.Time) {
	unpinPolicy(r)
	beginRun(r, now)
	r.RunStatus().Attempt.Due = timestamp(due)
	SetState(r, v1alpha1.StatePending, diagnose.Because(diagnose.Scheduled, "Checking whether the data has changed"))
}

// awaitsInput reports whether a scheduled run has found its input missing, and the time to look again has yet to come.
func awaitsInput(r v1alpha1.Resource, now time.Time) bool {
	next := r.RunStatus().NextCheckTime
	return diagnose.CauseOf(r).Reason == diagnose.WaitingForInput && next != nil && now.Before(next.Time)
}

// parseSchedule gives nil for an empty line. Its error is one that the schema cannot see, such as an unknown time zone.
func parseSchedule(line string, now time.Time) (cron.Schedule, error) {
	if line == "" {
		return nil, nil
	}
	if !strings.HasPrefix(line, "CRON_TZ=") {
		line = "CRON_TZ=UTC " + line
	}
	schedule, err := cron.ParseStandard(line)
	if err == nil && schedule.Next(now).IsZero() {
		return nil, errors.New("that date never comes")
	}
	return schedule, err
}
