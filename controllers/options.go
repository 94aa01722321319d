package controllers

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/clock"

	"github.com/espalier-ops/espalier/controllers/placement"
	"github.com/espalier-ops/espalier/controllers/podspec"
)

// Options are the manager's settings.
type Options struct {
	podspec.Installation
	// Namespaces are those to serve. NamespaceSelector picks them by their labels instead. With neither, all are served.
	Namespaces        []string
	NamespaceSelector labels.Selector
	// ProgressBudget is the number of progress reads a second, over all runs. Each causes at most one write.
	ProgressBudget float64
	// GPUAgent says that the manager may read GPUNodes.
	GPUAgent bool
	// MIGStrategy and Karpenter are as in [placement.Cluster].
	MIGStrategy string
	Karpenter   bool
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
	if len(o.Namespaces) > 0 && o.NamespaceSelector != nil {
		return errors.New("list namespaces or select them by label, not both")
	}
	if o.MIGStrategy != "" && o.MIGStrategy != placement.MIGSingle && o.MIGStrategy != placement.MIGMixed {
		return errors.New("the MIG strategy must be single or mixed")
	}
	return o.Installation.Validate()
}
