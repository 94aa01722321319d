package policy

import (
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
	"github.com/espalier-ops/espalier/solvercore/policy/start"
)

func TestAPolicyStepsAsideForAnotherFamilyButNotForALargerSize(t *testing.T) {
	sizes := map[string][2]string{
		"jobshop": {"7x4", "10x5"}, "deliveries": {"7", "14"}, "setcover": {"200x300", "300x400"},
		"auctions": {"50x250", "80x400"}, "facilities": {"20x20", "30x20"}, "indset": {"200", "300"},
	}
	for name, size := range sizes {
		p := &Policy{Settings: quickSettings()}
		for i := range 3 {
			p.TrainedOn.Profile = p.TrainedOn.Profile.widened(load(t, family(name, size[0], 3), i).Model)
		}
		p = roundTrip(t, p)
		for other, size := range sizes {
			var options driver.Options
			note := p.Apply(load(t, family(other, size[1], 1), 0).Model, &options).Note
			if applied := options.Params != nil; applied != (other == name) || applied == strings.Contains(note, "stepped aside") {
				t.Errorf("a policy for %s, given %s: applied %v, note %q", name, other, applied, note)
			}
		}
	}
}

func TestANetworkTrainedOnShuffledLabelsIsDropped(t *testing.T) {
	needSCIP(t)
	options := Options{Budget: 15 * time.Second, Scratch: t.TempDir(), shuffleLabels: true}
	p, report, err := Train(t.Context(), family("auctions", "40x200", 120), options)
	if err != nil || p.Network != nil || len(report.Epochs) == 0 {
		t.Errorf("got %d epochs, %q and %v", len(report.Epochs), report.Summary, err)
	}
}

func TestHeuristicsReturnWhereTheStartIsOfNoUse(t *testing.T) {
	usual, larger := load(t, knapsacks(8, 2), 0).Model, load(t, knapsacks(9, 2), 0).Model
	p := &Policy{Settings: quickSettings(), Start: start.New(start.ShapeOf(usual), []start.Solution{{}}, start.Recipe{})}
	var with, without driver.Options
	if use := p.Apply(usual, &with); use.Note != "" || with.RootHeuristic == nil || with.Params[scip.HeuristicsEmphasis] != "off" {
		t.Errorf("the usual size got %v: %s", with.Params, use.Note)
	}
	if use := p.Apply(larger, &without); use.Note == "" || len(without.Params) != 1 || without.Params[scip.SeparatingEmphasis] != "off" {
		t.Errorf("a larger size got %v: %s", without.Params, use.Note)
	}
	var whole driver.Options
	p.Start.Split = true
	if use := p.Apply(load(t, family("setcover", "60x60", 1), 0).Model, &whole); !strings.Contains(use.Note, "blocks") || len(whole.Params) != 1 {
		t.Errorf("a model with no blocks got %v: %s", whole.Params, use.Note)
	}
}
