package controllers

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

func TestPodSettingsReachARestrictedPod(t *testing.T) {
	w := newWorld(t, func(o *Options) { o.DefaultStoreSecret, o.ImagePullSecrets = "default-keys", []string{"registry"} })
	job := w.job(w.solve(`storeSecret: keys, warmStart: {uri: 'pvc://old/a.sol'}, policy: {uri: 'pvc://data/p'}, output: {uri: 'pvc://data/out'}, pod: {
		serviceAccountName: planner, runAsUser: 1000, nodeSelector: {pool: batch}, tolerations: [{key: batch, operator: Exists}],
		nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}},
		imagePullSecrets: [{name: mine}], labels: {team: plans, app.kubernetes.io/managed-by: me}, annotations: {note: hello},
		env: [{name: HOME, value: /data}, {name: KEY, valueFrom: {secretKeyRef: {name: licence, key: key}}}],
		volumes: [{mountPath: /data, claim: data}, {mountPath: /tmp, emptyDir: {sizeLimit: 5Gi}}, {mountPath: /keys, secret: gcs}]}`))
	pod := w.newPod(job)
	spec := pod.Spec
	want(t, "the token", *spec.AutomountServiceAccountToken, false)
	want(t, "the identity", fmt.Sprint(spec.ServiceAccountName, *spec.SecurityContext.RunAsUser, spec.ImagePullSecrets), "planner1000 [{mine} {registry}]")
	want(t, "the placement", spec.NodeSelector["pool"]+spec.Tolerations[0].Key, "batchbatch")
	want(t, "the affinity", spec.Affinity.NodeAffinity != nil, true)
	want(t, "the metadata", pod.Labels["team"]+pod.Labels[children.LabelManagedBy]+pod.Annotations["note"], "plansespalierhello")
	want(t, "the environment", envOf(job, "HOME")+envOf(job, "NVIDIA_VISIBLE_DEVICES"), "/datavoid")
	want(t, "the credentials", spec.Containers[0].EnvFrom[0].SecretRef.Name, "keys")
	_, scratch := w.mountAt(job, "/tmp")
	want(t, "the scratch space", scratch.EmptyDir.SizeLimit.String(), "5Gi")
	output, shared := w.mountAt(job, wire.ClaimRoot+"/data")
	_, own := w.mountAt(job, "/data")
	input, _ := w.mountAt(job, wire.ClaimRoot+"/old")
	want(t, "one volume for a claim", shared.Name, own.Name)
	want(t, "only inputs are read-only", input.ReadOnly && !output.ReadOnly, true)

	gpu := w.job(w.simulator("own", "pod: {resources: {limits: {nvidia.com/gpu: 1}}}"))
	want(t, "the GPUs hidden from a pod that has one", envOf(gpu, "NVIDIA_VISIBLE_DEVICES"), "")
	fallback := gpu.Spec.Template.Spec.Containers[0].EnvFrom[0].SecretRef
	want(t, "the default credentials", fmt.Sprint(fallback.Name, *fallback.Optional), "default-keysfalse")
}

func TestUnsafeOrBrokenSpecsAreRefusedAtApply(t *testing.T) {
	w := newWorld(t)
	for spec, words := range map[string]string{
		"pod: {volumes: [{mountPath: /host, hostPath: {path: /}}]}":                     "hostPath",
		"pod: {securityContext: {privileged: true}}":                                    "securityContext",
		"pod: {hostNetwork: true}":                                                      "hostNetwork",
		"pod: {runAsUser: 0}":                                                           "runAsUser",
		"pod: {priorityClassName: system-node-critical}":                                "system priorities",
		"pod: {env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]}":                      "the manager sets",
		"pod: {volumes: [{mountPath: /espalier/bin, emptyDir: {}}]}":                    "reserved",
		"pod: {volumes: [{mountPath: /a/../espalier, emptyDir: {}}]}":                   "mountPath",
		"pod: {volumes: [{mountPath: /a}]}":                                             "exactly one",
		"pod: {labels: {espalier.dev/uid: other}}":                                      "reserved",
		"pod: {annotations: {container.apparmor.security.beta.kubernetes.io/s: other}}": "reserved",
		"pod: {resources: {limits: {memory: '1e1.5'}}}":                                 "memory",
		"storeSecret: other/keys":                                                       "storeSecret",
		"policyRef: {name: plans, namespace: a/b}":                                      "namespace",
		"deadline: soon": "deadline",
	} {
		if _, err := w.tryApply("SolveJob", "bad", "model: {inline: x}, "+spec); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want an error with %q", spec, err, words)
		}
	}
	_, err := w.tryApply("OptimizeRun", "bad", "evaluator: {command: [x]}, variables: [{name: x, min: 2, max: 1}]")
	want(t, "a backward range is refused", err != nil, true)
	w.await(w.solve("warmStart: {uri: 'pvc://../bin'}"), failed, diagnose.InvalidSettings, "name of a claim")
}

func TestRoleGivesNoSecretsAndNoPods(t *testing.T) {
	newWorld(t)
	for _, rule := range managerRole.Rules {
		changesPods := slices.Contains(rule.Resources, "pods") && !slices.Equal(rule.Verbs, []string{"list", "watch"})
		if changesPods || slices.Contains(rule.Resources, "secrets") || slices.Contains(rule.Resources, "*") || slices.Contains(rule.Verbs, "*") {
			t.Errorf("the role has %v", rule)
		}
	}
}

func TestPodOutputIsUntrusted(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("")
	job := w.job(solve)
	impostor := w.newPod(job, func(pod *corev1.Pod) { pod.OwnerReferences = nil })
	w.exit(impostor, fake.Optimal())
	pod := w.runPod(job)
	w.printProgress(pod, `{"engine":"not in the schema"}`)
	w.await(solve, running, diagnose.Running)

	const signed = "https://user:hunter2@example.com/week.mps?X-Amz-Signature=hunter2"
	summary := fake.BadInput()
	summary.Message, summary.Notes = "Get \""+signed+"\": \x1b[2Jrefused", []string{signed}
	summary.Report = json.RawMessage(`{"result":"` + signed + `"}`)
	w.exit(pod, summary)
	w.await(solve, failed, "BadInput", "https://example.com/week.mps", "refused")
	w.awaitEvent(solve, corev1.EventTypeWarning, "BadInput")
	var events corev1.EventList
	w.must(admin.List(t.Context(), &events, client.InNamespace(w.namespace)))
	if shown, _ := json.Marshal([]any{solve.Status, events}); strings.Contains(string(shown), "hunter2") || strings.Contains(string(shown), `\u001b`) {
		t.Errorf("a credential or an escape is shown: %s", shown)
	}
}
