package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
)

// The random plans start on the Friday before the clocks go back.
const (
	randomStart    = "2027-10-29 06:00"
	randomCalendar = `machine,days,open from,open until,closed from,closed until
x,Mon-Fri,06:00,14:00,,
y,daily,22:00,08:00,,
Al,daily,04:00,12:30,,
z,,,,2027-10-29 09:00,2027-10-29 16:45
`
)

// isOpen is that calendar, stated again.
func isOpen(name string, at time.Time) bool {
	clock, weekend := at.Format("15:04"), at.Weekday() == time.Saturday || at.Weekday() == time.Sunday
	switch name {
	case "x":
		return !weekend && clock >= "06:00" && clock < "14:00"
	case "y":
		return clock >= "22:00" || clock < "08:00"
	case "Al":
		return clock >= "04:00" && clock < "12:30"
	case "z":
		return at.Format(time.DateOnly) != "2027-10-29" || clock < "09:00" || clock >= "16:45"
	}
	return true
}

func randomPlan(random *rand.Rand) (string, plan.Options) {
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	var table strings.Builder
	table.WriteString("job,step,machine,duration (h),family,operator,wait (min),after,due,notes\n")
	for j := range 4 {
		due := pick("2027-10-29 12:00", "2027-10-30", "2027-11-01 09:15")
		for k := range 3 {
			after, hours := "", pick("0", "0.25", "1.5", "2", "3.75", "7")
			if j > 0 && random.IntN(8) == 0 {
				after = fmt.Sprint("J", random.IntN(j))
			}
			fmt.Fprintf(&table, "J%d,%d,%s,%s,%s,%s,%s,%s,%s,%[4]s\n", j, k+random.IntN(2), pick("x", "y", "z", "x | z"), hours,
				pick("a", "b", "c"), pick("", "", "Al", "Team", "Al | Team"), pick("", "30"), after, due)
		}
	}
	return table.String(), plan.Options{
		Setups: file("from,to,duration (min)\na,b,15\nb,c,15\na,c,240\nc,a,60\n"), Calendar: file(randomCalendar), Resources: file("name,count\nTeam,2\n"),
		Now: randomStart, TimeZone: "Europe/Berlin", SameStep: "both",
	}
}

func TestRandomPlansWorkInOpenTimeAndStayPutWhenRescheduled(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		table, options := randomPlan(random)
		p := mustRead(t, table, options)
		before := solved(t, p)
		for _, e := range before.Operations {
			start, _ := time.Parse(time.RFC3339, e.StartsAt)
			end, _ := time.Parse(time.RFC3339, e.EndsAt)
			worked := 0.0
			for at := start.In(berlin); at.Before(end); at = at.Add(15 * time.Minute) {
				if isOpen(e.Machine, at) && isOpen(e.Operator, at) {
					worked += 0.25
				}
			}
			if fmt.Sprint(worked) != e.Cells[0] {
				t.Fatalf("seed %d: %+v has %v open hours", seed, e, worked)
			}
		}

		options.Now = p.Format(random.IntN(200))
		options.WarmStart = inline(asCSV(t, p, before))
		again := mustRead(t, table, options)
		after := solved(t, again)
		doubted := slices.ContainsFunc(again.Notes, func(note string) bool { return strings.Contains(note, "cannot have started") })
		if *after.Moved != 0 || *after.Objective != *before.Objective || doubted {
			t.Fatalf("seed %d, at %s: %d moved and %v became %v; %q\n%s", seed, options.Now, *after.Moved, *before.Objective, *after.Objective, again.Notes, asCSV(t, p, before))
		}
	}
}
