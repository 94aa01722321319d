package controllers

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
	"github.com/espalier-ops/espalier/controllers/podoutput"
)

// maxLogWait is how long an unreadable log delays a result that is safe in a store.
const maxLogWait = time.Minute

// resultReader brings what pods say into the status.
type resultReader struct {
	api
	// logs is nil where the manager may not read them.
	logs LogReader
}

// readProgress reads one pod's figures. A failed read never harms a run.
func (rr resultReader) readProgress(ctx context.Context, r v1alpha1.Resource, pod *corev1.Pod) {
	if tail, err := rr.logs.counted(ctx, pod, progressTail); err == nil {
		podoutput.ApplyProgress(r, tail)
	}
}

// readResult concludes the attempt from its decisive pod. The termination message is usually all it needs.
func (rr resultReader) readResult(ctx context.Context, r v1alpha1.Resource, pod *corev1.Pod, now time.Time) (err error) {
	exit := podoutput.Exit{ContainerStateTerminated: diagnose.SolverExit(pod), ResultInLog: pod.Annotations[children.AnnotationResultInLog] != ""}
	var log []byte
	if rr.logs != nil && exit.NeedsLog() {
		log, err = rr.logs.counted(ctx, pod, resultTail)
	}
	if err != nil && (exit.OnlyInLog() || now.Before(exit.FinishedAt.Add(maxLogWait))) {
		return diagnose.Hold(diagnose.LogUnreadable, "Pod %s has finished, and is kept until its log can be read: %v", pod.Name, err)
	}
	result := exit.Result(log)
	if result.Files != nil {
		if err := rr.keepResult(ctx, r, result.Summary.Artifacts, result.Files); err != nil {
			return err
		}
	}
	lifecycle.Conclude(r, pod, result)
	return nil
}

// keepResult stores a result's files and points the artifacts at them. Like a result in a store,
// the ConfigMap has no owner: it stays when the resource is deleted, or runs again.
func (rr resultReader) keepResult(ctx context.Context, r v1alpha1.Resource, artifacts *v1alpha1.Artifacts, files map[string][]byte) error {
	name := children.Name(r.GetName(), r.KindName(), children.DigestFiles(files))
	configMap := &corev1.ConfigMap{ObjectMeta: children.Meta(r, name), Immutable: new(true), BinaryData: files}
	configMap.OwnerReferences = nil
	configMap.Labels[children.LabelRole] = children.RoleResult
	artifacts.URI = ""
	artifacts.ConfigMap = name
	return diagnose.CreateError("ConfigMap for the result", rr.Create(ctx, configMap))
}

// saveIncumbent copies the best solution in a pod's log to the ConfigMap that the resource's next pod mounts.
// A fault costs only that solution, so it is logged and no more.
func (rr resultReader) saveIncumbent(ctx context.Context, r v1alpha1.Resource, pod *corev1.Pod, tail LogTail) {
	text, _ := rr.logs.counted(ctx, pod, tail)
	incumbent := wire.LastIncumbent(text)
	if incumbent == nil {
		return
	}
	configMap := &corev1.ConfigMap{
		ObjectMeta: children.Meta(r, children.IncumbentName(r)),
		BinaryData: map[string][]byte{wire.IncumbentFile: incumbent},
	}
	configMap.Labels[children.LabelRole] = children.RoleIncumbent
	err := rr.Create(ctx, configMap.DeepCopy())
	if apierrors.IsAlreadyExists(err) {
		err = rr.Update(ctx, configMap)
	}
	if err != nil {
		logf.FromContext(ctx).Error(err, "A stopped solve's best solution could not be kept", "pod", pod.Name)
	}
}
