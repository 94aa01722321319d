package lifecycle

import (
	"testing"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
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

func TestNextCheck(t *testing.T) {
	friday := epoch.In(time.FixedZone("elsewhere", 5*3600))
	for line, want := range map[string]string{
		"0 3 * * 1":                     "2027-01-04T03:00:00Z",
		"CRON_TZ=Europe/Oslo 0 3 * * 1": "2027-01-04T02:00:00Z",
		"@daily":                        "2027-01-02T00:00:00Z",
	} {
		if next, err := nextCheck(line, friday); err != nil || next.UTC().Format(time.RFC3339) != want {
			t.Errorf("%s: got %s, %v; want %s", line, next, err, want)
		}
	}
}
