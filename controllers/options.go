package controllers

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/utils/clock"

	"github.com/espalier-ops/espalier/controllers/podspec"
)

// Options are the manager's settings.
type Options struct {
	podspec.Installation
	// ProgressBudget is the number of progress reads a second, over all runs. Each causes at most one write.
	ProgressBudget float64
	// GPUAgent says that the manager may read GPUNodes.
	GPUAgent bool
	// Logs is used only if ReadsLogs is set.
	Logs LogReader
	// Gauges is where the counts of resources are registered while the manager leads.
	Gauges prometheus.Registerer
	Clock  clock.PassiveClock
}

// Validate reports the first setting that cannot work.
func (o *Options) Validate() error {
	if !(o.ProgressBudget > 0) {
		return errors.New("the progress budget must be above zero")
	}
	return o.Installation.Validate()
}
