// Package controllers turns Espalier's resources into batch Jobs and reports what their pods say.
//
// This package only talks to the API server: it observes, makes the requests that a decision calls for, and stores
// the status. The decisions are functions in the packages beneath it: lifecycle moves a run on, diagnose explains
// pods and Jobs, podspec builds them, podoutput reads what they say, and kinds holds what differs between the kinds.
package controllers

//go:generate go tool controller-gen rbac:roleName=espalier-manager paths=. output:rbac:dir=../config/rbac

// Every rule is namespaced, so the same rules serve as a Role in each namespace of a limited install.
// +kubebuilder:rbac:groups=espalier.dev,resources=solvejobs;trainjobs;optimizeruns,verbs=get;list;watch
// +kubebuilder:rbac:groups=espalier.dev,resources=simulationbatches,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=espalier.dev,resources=solvejobs/status;trainjobs/status;optimizeruns/status;simulationbatches/status,verbs=update
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups="",resources=pods;events;limitranges,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=pods/log,verbs=get
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;create
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
