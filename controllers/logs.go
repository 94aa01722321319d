package controllers

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/podoutput"
)

// LogTail is the part of a log to read.
type LogTail struct {
	Lines, Bytes int64
	// Follow reads on until the container ends.
	Follow  bool
	Timeout time.Duration
}

var (
	// progressTail holds a progress line.
	progressTail = LogTail{Lines: 8, Bytes: 4 * wire.MaxLineBytes, Timeout: 3 * time.Second}
	// resultTail holds the largest result, its summary and some noise.
	resultTail = LogTail{Lines: 400, Bytes: 8 << 20, Timeout: 20 * time.Second}
	// incumbentTail reaches back to the last incumbent, which a pod repeats every 2,000 lines.
	incumbentTail = LogTail{Lines: 2000 + resultTail.Lines, Bytes: 16 << 20, Timeout: 20 * time.Second}
)

func (t LogTail) toTheEnd() LogTail {
	t.Follow = true
	return t
}

// LogReader returns the end of the log of a pod's work container.
type LogReader func(ctx context.Context, pod *corev1.Pod, tail LogTail) ([]byte, error)

// PodLogs reads logs through the API server.
func PodLogs(pods corev1client.PodsGetter) LogReader {
	return func(ctx context.Context, pod *corev1.Pod, tail LogTail) ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, tail.Timeout)
		defer cancel()
		options := &corev1.PodLogOptions{Container: children.SolverContainer, TailLines: &tail.Lines, LimitBytes: &tail.Bytes, Follow: tail.Follow}
		return pods.Pods(pod.Namespace).GetLogs(pod.Name, options).Do(ctx).Raw()
	}
}

// counted adds each read to the metrics.
func (read LogReader) counted(ctx context.Context, pod *corev1.Pod, tail LogTail) ([]byte, error) {
	text, err := read(ctx, pod, tail)
	if err != nil {
		logReads.WithLabelValues(pod.Namespace, "error").Inc()
		log.FromContext(ctx).V(1).Info("A log could not be read", "pod", pod.Name, "cause", podoutput.SafeMessage(err.Error()))
		return nil, err
	}
	logReads.WithLabelValues(pod.Namespace, "ok").Inc()
	return text, nil
}
