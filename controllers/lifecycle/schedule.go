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

// followSchedule starts a finished run again when its schedule says so. The manager cannot see the data; the pod can,
// and reports the stored result if nothing has changed. Counting from the last completion means that checks never
// overlap, and that any number of missed ones become one.
func followSchedule(r v1alpha1.Resource, nextCheckTime **metav1.Time, now time.Time) {
	status, line := r.RunStatus(), kinds.Of(r).Schedule
	*nextCheckTime = nil
	if line == "" || diagnose.CauseOf(r).Reason == diagnose.InvalidSchedule {
		meta.RemoveStatusCondition(&status.Conditions, ConditionScheduled)
		return
	}
	setCondition(r, ConditionScheduled, metav1.ConditionTrue, diagnose.Because(diagnose.Scheduled, "The data is checked on the schedule %s", line))
	if !status.State.Finished() || r.RunSpec().Suspend {
		return
	}
	next, _ := nextCheck(line, status.CompletionTime.Time) // Decide has checked the line
	if now.Before(next) {
		*nextCheckTime = new(metav1.NewTime(next))
		return
	}
	beginRun(r, now)
	SetState(r, v1alpha1.StatePending, diagnose.Because(diagnose.Scheduled, "Checking whether the data has changed"))
}

// scheduleError reports what the schema cannot see, such as an unknown time zone.
func scheduleError(r v1alpha1.Resource, now time.Time) error {
	line := kinds.Of(r).Schedule
	if line == "" {
		return nil
	}
	_, err := nextCheck(line, now)
	return err
}

func nextCheck(line string, after time.Time) (time.Time, error) {
	if !strings.HasPrefix(line, "CRON_TZ=") {
		line = "CRON_TZ=UTC " + line
	}
	schedule, err := cron.ParseStandard(line)
	if err != nil {
		return time.Time{}, err
	}
	next := schedule.Next(after)
	if next.IsZero() {
		return next, errors.New("that date never comes")
	}
	return next, nil
}
