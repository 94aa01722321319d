package jobshop_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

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

var damaged = map[string]string{
	"3 2\n0 3 1 2\n1 4 0 1\n":                "only 2 lines follow",
	"1 2\n0 3 1 2\n1 4 0 1\n":                "line 3: text follows",
	"2 2\n0 3 1 2\n1 4":                      "cut short",
	"2 2\n0 3 1 2\n1 4 0\n":                  "line 3: a job is pairs",
	"1 2\n0 3.5 1 2\n":                       `"3.5" is not a whole number`,
	"1 2\n0 3 7 2\n":                         "line 2: machine 7 is not between 0 and 1",
	"1 2\n0 -3 1 2\n":                        `job "0", step 1: the duration -3`,
	"1 2\n0 900000000 1 900000000\n":         "coarser unit",
	"99999999999 2\n":                        "number of jobs",
	"2 2 0 0 0 0\nTimes\n3 2\n4 1\n":         `"Machines"`,
	"1 2 0 0 0 0\nTimes\n3 2\nMachines\n1\n": "1 numbers for 2 machines",
	"1 2 1\n2 1 1 3 2 1 4\n":                 "ends within operation 2",
	"1 2 1\n1 2 1 3 1 4\n":                   "listed twice",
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
