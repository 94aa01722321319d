//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// gateway is this program's address on the cluster's network, and the one in the API server's certificate.
const gateway = "10.200.0.1"

// queueForOnePod has room for one pod of 50m at a time.
const queueForOnePod = `---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: linux}, spec: {nodeLabels: {kubernetes.io/os: linux}}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: small}
spec:
  namespaceSelector: {}
  preemption: {withinClusterQueue: LowerPriority}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors: [{name: linux, resources: [{name: cpu, nominalQuota: 50m}, {name: memory, nominalQuota: 1Gi}]}]
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: night}, spec: {clusterQueue: small}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: routine}, value: 1}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: urgent}, value: 100}
`

func (s space) startKueue() {
	installDefinitions(s, neighbourFile("kueue", "config/components/crd/bases"))
	etc := s.TempDir()
	certificates := filepath.Join(etc, "kueue/metrics/certs")
	must(s, os.MkdirAll(certificates, 0o700))
	run(s, "cp", ".cluster/state/pki/apiserver.crt", filepath.Join(certificates, "tls.crt"))
	run(s, "cp", ".cluster/state/pki/apiserver.key", filepath.Join(certificates, "tls.key"))
	settings := filepath.Join(s.TempDir(), "kueue.yaml")
	must(s, os.WriteFile(settings, fmt.Appendf(nil, `---
{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, namespace: kueue-system,
  health: {healthProbeBindAddress: "0"}, metrics: {bindAddress: "0"}, webhook: {port: 9443, certDir: %q},
  leaderElection: {leaderElect: false}, internalCertManagement: {enable: false}, integrations: {frameworks: [batch/job]}}`, certificates), 0o600))
	// Kueue looks for a certificate in /etc, so it gets a view of its own with that folder added.
	const script = `mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"`
	startNeighbour(s, "kueue", "unshare", "--mount", "sh", "-c", script, etc,
		neighbourFile("kueue", "manager"), "--config", settings, "--feature-gates=VisibilityOnDemand=false")
	s.installKueueWebhooks()
}

// installKueueWebhooks points those for Jobs and for Kueue's own kinds at its process.
func (s space) installKueueWebhooks() {
	text, err := os.ReadFile(neighbourFile("kueue", "config/components/webhook/manifests.yaml"))
	must(s, err)
	authority, err := os.ReadFile(".cluster/state/pki/ca.crt")
	must(s, err)
	unwanted := func(config *admissionv1.WebhookClientConfig) bool {
		path := *config.Service.Path
		*config = admissionv1.WebhookClientConfig{URL: new("https://" + gateway + ":9443" + path), CABundle: authority}
		return !strings.HasSuffix(path, "-batch-v1-job") && !strings.Contains(path, "-kueue-x-k8s-io-")
	}
	var mutating admissionv1.MutatingWebhookConfiguration
	var validating admissionv1.ValidatingWebhookConfiguration
	documents := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text))
	must(s, documents.Decode(&mutating))
	must(s, documents.Decode(&validating))
	for i := range slices.Backward(mutating.Webhooks) {
		if unwanted(&mutating.Webhooks[i].ClientConfig) {
			mutating.Webhooks = slices.Delete(mutating.Webhooks, i, i+1)
		}
	}
	for i := range slices.Backward(validating.Webhooks) {
		if unwanted(&validating.Webhooks[i].ClientConfig) {
			validating.Webhooks = slices.Delete(validating.Webhooks, i, i+1)
		}
	}
	must(s, objects.Create(s.Context(), &mutating))
	must(s, objects.Create(s.Context(), &validating))
	s.Cleanup(func() {
		run(s, "kubectl", "delete", "mutatingwebhookconfiguration/"+mutating.Name, "validatingwebhookconfiguration/"+validating.Name)
	})
}

func (s space) enqueue(resource v1alpha1.Resource, priority string) {
	s.kubectl("label", reference(resource), "kueue.x-k8s.io/queue-name=night", "kueue.x-k8s.io/priority-class="+priority)
	s.patchSpec(resource, "suspend: false")
}

func kueueQueuesPreemptsAndResumes(s space) {
	s.startKueue()
	eventually(s, "Kueue to take its queues", func() bool {
		_, err := try(queueForOnePod, "kubectl", "--namespace", s.namespace, "apply", "--filename=-")
		return err == nil
	})
	const designs = 80
	tally := s.newTally()
	queued := func(resource v1alpha1.Resource) func() bool {
		return func() bool { return ready(resource).Reason == "Queued" }
	}
	long := start[v1alpha1.SimulationBatch](s, "long", shaft, inS3(), pausing(0.5), tally.of("long"),
		fmt.Sprintf("sample: {count: %d}, retries: 0, suspend: true, pod: {fsGroup: 65532}", designs))
	s.enqueue(long, "routine")
	s.await(long, "to make progress", func() bool { return count(long.Status.Succeeded) > 0 })
	job := long.Status.Attempt.Job

	next := start[v1alpha1.SolveJob](s, "next", knapsack, "suspend: true")
	s.enqueue(next, "routine")
	s.await(next, "to wait its turn", queued(next))

	urgent := start[v1alpha1.SimulationBatch](s, "urgent", shaft, inS3(), pausing(3), "sample: {count: 1}, suspend: true")
	s.enqueue(urgent, "urgent")
	s.await(long, "to be preempted", queued(long))
	s.awaitSuccess(urgent)

	s.awaitSuccess(long)
	s.awaitOptimum(next, 21)
	s.table(long, designs)
	tally.checkRepeats(long, designs, 1)
	if long.Status.Attempt.Job != job {
		s.Errorf("the preempted run went on in Job %s, not in %s, which had its place in the queue", long.Status.Attempt.Job, job)
	}
}
