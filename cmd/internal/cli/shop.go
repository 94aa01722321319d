package cli

import (
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// shopFlags are the flags for a planner's tables that need converting.
type shopFlags struct {
	setups, calendar, resources, now string
}

func (f *shopFlags) add(flags *pflag.FlagSet, spec *v1alpha1.ShopSpec) {
	flags.StringVar(&f.setups, "setups", "", "for a plan: the set-ups between families, in this `FILE`")
	flags.StringVar(&f.calendar, "calendar", "", "for a plan: the shifts and downtime, in this `FILE`")
	flags.StringVar(&f.resources, "resources", "", "for a plan: the pools of operators or tools, in this `FILE`")
	flags.StringVar(&spec.Objective, "objective", "", "for a plan: tardiness, late-jobs or makespan (default: tardiness if jobs are due)")
	flags.StringArrayVar(&spec.Columns, "column", nil, "for a plan: give a heading its meaning, as `OURS=THEIRS`; may be repeated")
	flags.StringVar(&f.now, "now", "", "for a plan: start no work before this `TIME`; with --warm-start, keep what has started and move little")
	flags.StringVar(&spec.TimeZone, "time-zone", "", "for a plan: the `ZONE` of its dates and shifts, such as Europe/Berlin")
	flags.StringVar(&spec.DateOrder, "date-order", "", "for a plan: dmy or mdy, for dates such as 01/02/2027")
	flags.StringVar(&spec.SameStep, "same-step", "", "for a plan: whether rows with one job and step mean either or both")
}

func (f *shopFlags) complete(spec *v1alpha1.ShopSpec) {
	spec.Setups, spec.Calendar, spec.Resources = sourceOf(f.setups), sourceOf(f.calendar), sourceOf(f.resources)
	if f.now != "" {
		spec.Now = new(intstr.FromString(f.now))
	}
}

func sourceOf(uri string) *v1alpha1.Source {
	if uri == "" {
		return nil
	}
	return &v1alpha1.Source{URI: uri}
}
