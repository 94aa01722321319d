package jobshop_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
)

func mustRead(t *testing.T, text string) *jobshop.Shop {
	t.Helper()
	shop, err := jobshop.Read("shop", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return shop
}

func standard(t *testing.T, shop *jobshop.Shop) string {
	t.Helper()
	var text strings.Builder
	if err := shop.WriteStandard(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestPublicFilesMatchTheCatalogue(t *testing.T) {
	classic, err := shoptest.Classic(fixture.Path(t))
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{}
	for _, p := range classic {
		want[p.Name] = standard(t, p.Shop)
	}
	paths, _ := filepath.Glob(fixture.Path(t, "jobshop", "*_layout", "*.txt"))
	if len(classic) != 162 || len(paths) == 0 {
		t.Fatalf("%d instances and %d files", len(classic), len(paths))
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if standard(t, mustRead(t, string(text))) != want[filepath.Base(path)[:4]+strings.Trim(filepath.Base(path)[4:5], "._")] {
			t.Errorf("%s differs from its row", path)
		}
	}
}

func TestPublicModelsAreNotShops(t *testing.T) {
	paths, _ := filepath.Glob(fixture.Path(t, "milp", "*", "*"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := jobshop.Read(path, bytes.NewReader(text)); !errors.Is(err, jobshop.ErrNotShop) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

var spellings = map[string]string{
	"standard":             "2 2\n0 3 1 2\n1 4 0 1\n",
	"title and comments":   "\ufeff+++\r\n instance tiny\r\n# sizes\r\n\r\n 2\t2\r\n0 3 1 2 # first\r\n1 4 0 1",
	"machines from 1":      "2 2\n1 3 2 2\n2 4 1 1\n",
	"terminated":           "2 2\n0 3 1 2 -1 -1\n1 4 0 1 -1 -1\n",
	"Taillard":             "Nb of jobs, Nb of Machines, Time seed\n2 2 1 1 9 9\nTimes\n3 2\n4 1\nMachines\n1 2\n2 1\n",
	"Taillard, two sizes":  "2 2\nTIMES\n3 2\n4 1\nmachines\n1 2\n2 1\n",
	"Brandimarte":          "2 2 1.0\n2 1 1 3 1 2 2\n2 1 2 4 1 1 1\n",
	"Brandimarte, no mean": "2 2\n2 1 1 3 1 2 2\n2 1 2 4 1 1 1\n",
	"table":                "job,machine,duration\nA,saw,3\nB,drill,4\nA,drill,2\nB,saw,1\n",
	"table of numbers":     "Job\tMachine\tDuration\n1\t1\t3\n1\t2\t2\n2\t2\t4\n2\t1\t1\n",
	"export":               "Week 37\n\nWork Order;Op. No;Work centre;Run time (min);Notes\nA;10;saw;3,0;rush\nB;20;saw;1\n;;;\nA;20;drill;2\nB;10;drill;4\n",
}

func TestSpellingsOfOneShop(t *testing.T) {
	for name, text := range spellings {
		t.Run(name, func(t *testing.T) {
			if got := standard(t, mustRead(t, text)); got != spellings["standard"] {
				t.Errorf("read as\n%s", got)
			}
		})
	}
}

const plan = `job,step,operation,machine,duration,release
=gear,2,drill,Press 1,4,
=gear,1,cut,Säge,3,5
=gear,2,drill,Press 2,6,
"shaft, long",1,,Press 1,0,
`

func TestPlanKeepsNamesChoicesAndReleases(t *testing.T) {
	want := &jobshop.Shop{Machines: []string{"Press 1", "Säge", "Press 2"}, Jobs: []jobshop.Job{
		{Name: "=gear", Operations: []jobshop.Operation{
			{Step: 1, Name: "cut", Release: 5, Choices: []jobshop.Choice{{Machine: 1, Duration: 3}}},
			{Step: 2, Name: "drill", Choices: []jobshop.Choice{{Machine: 0, Duration: 4}, {Machine: 2, Duration: 6}}},
		}},
		{Name: "shaft, long", Operations: []jobshop.Operation{{Step: 1, Choices: []jobshop.Choice{{}}}}},
	}}
	if diff := cmp.Diff(want, mustRead(t, plan)); diff != "" {
		t.Error(diff)
	}
}

var damaged = map[string]string{
	"3 2\n0 3 1 2\n1 4 0 1\n":                               "only 2 lines follow",
	"1 2\n0 3 1 2\n1 4 0 1\n":                               "line 3: text follows",
	"2 2\n0 3 1 2\n1 4":                                     "cut short",
	"2 2\n0 3 1 2\n1 4 0\n":                                 "line 3: a job is pairs",
	"1 2\n0 3.5 1 2\n":                                      `"3.5" is not a whole number`,
	"1 2\n0 3 7 2\n":                                        "line 2: machine 7 is not between 0 and 1",
	"1 2\n0 -3 1 2\n":                                       `job "0", step 1: the duration -3`,
	"1 2\n0 900000000 1 900000000\n":                        "coarser unit",
	"99999999999 2\n":                                       "number of jobs",
	"2 2 0 0 0 0\nTimes\n3 2\n4 1\n":                        `"Machines"`,
	"1 2 0 0 0 0\nTimes\n3 2\nMachines\n1\n":                "1 numbers for 2 machines",
	"1 2 1\n2 1 1 3 2 1 4\n":                                "ends within operation 2",
	"1 2 1\n1 2 1 3 1 4\n":                                  "listed twice",
	"job,machine\nA,saw\n":                                  `no column "duration"`,
	"job,machine,duration\n":                                "no operations",
	"job,machine,duration,Setup time\nA,saw,5,3\n":          `"Setup time", is not supported`,
	"job,machine,duration,time\nA,saw,5,3\n":                "both give the duration",
	"job,machine,duration\nA,saw,1.5\n":                     `line 2, column "duration": 1.5 is not a whole number`,
	"job,machine,duration\nA,saw,1\n,saw,2\n":               "every row needs its job",
	"job,machine,duration\nA,saw,1\nB,Saw,2\n":              `"saw" and "Saw"`,
	"job,task,machine,duration\nA,cut,x,1\nA,cut,y,2\n":     "second step or a choice",
	"job,machine,duration (min),release (h)\nA,saw,1,2\n":   "use one unit",
	"job,step,machine,time,release\nA,1,x,1,2\nA,1,y,1,3\n": "released both",
}

func TestDamagedShopsAreExplained(t *testing.T) {
	for text, want := range damaged {
		_, err := jobshop.Read("shop.txt", strings.NewReader(text))
		if !input.IsError(err) || errors.Is(err, jobshop.ErrNotShop) || !strings.HasPrefix(err.Error(), "shop.txt: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestOtherTextIsNotAShop(t *testing.T) {
	for _, text := range []string{"", "NAME\nROWS\n N 1\nCOLUMNS\n 1 1 2\n", "\\ job, machine, duration\nMinimize\n x\nEnd\n", "a,b\n1,2\n", "\x00\xff"} {
		if _, err := jobshop.Read("file", strings.NewReader(text)); !errors.Is(err, jobshop.ErrNotShop) || !input.IsError(err) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(plan)
	for _, text := range spellings {
		f.Add(text)
	}
	for text := range damaged {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		shop, err := jobshop.Read("shop", strings.NewReader(text))
		if err != nil {
			if !input.IsError(err) {
				t.Fatal(err)
			}
			return
		}
		schedule, makespan := shop.Dispatch()
		if checked, err := shop.Check(schedule); err != nil || checked != makespan {
			t.Fatalf("makespan %d, checked %d: %v", makespan, checked, err)
		}
	})
}
