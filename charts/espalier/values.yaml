# The images are not published. These names are those of the archives that `make dist` builds, for nodes that
# have imported them; set your own once you have pushed them to a registry.
image:
  repository: localhost/espalier/manager
  # Defaults to the chart's appVersion.
  tag: ""
  # If set, it replaces the tag.
  digest: ""
  pullPolicy: IfNotPresent
solverImage:
  repository: localhost/espalier/solvercore
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
# Names of pull Secrets, in the release's namespace and in each namespace that has runs.
imagePullSecrets: []

# The namespaces to serve, which must exist. If any are listed, the manager gets a Role in each and no
# cluster-wide right.
namespaces: []
# Or a label selector, such as "espalier=on", which follows namespaces as they come. The manager's rights are then cluster-wide.
namespaceSelector: ""

# Defaults for every work pod, which a resource's own `pod` overrides: resources, nodeSelector, nodeAffinity, tolerations,
# priorityClassName, serviceAccountName, labels and annotations. The labels go on the Job too.
workPods: {}

store:
  # Where a resource with no output keeps its results: s3://, gs://, azblob:// or pvc://claim/path.
  # With none, results go to ConfigMaps and checkpoints to claims of the default storage class.
  uri: ""
  # A Secret in each run's namespace, whose keys become the work pods' environment.
  secret: ""
  # The size of a claim for checkpoints.
  claimSize: 10Gi

progress:
  # False withdraws the right to read pod logs. Statuses then show no progress, and every run needs a store.
  readLogs: true
  # Log reads a second over all runs. Each causes at most one status write.
  budget: 10

crds:
  # The definitions are upgraded with the release, and never deleted with it.
  install: true

rbac:
  # Viewer and editor ClusterRoles, which also extend the built-in view, edit and admin.
  userRoles: true

replicas: 1
# Keep it on even for one replica: an old pod may outlive its replacement's start.
leaderElection: true
logLevel: info
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 512Mi}
# The heap size at which the manager collects garbage eagerly. Raise it for more than a few thousand resources.
goMemoryLimit: 120MiB
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# How NVIDIA's device plugin offers MIG slices: single, the GPU Operator's default, or mixed. Unset, the GPU agent tells;
# without the agent it is taken to be mixed.
migStrategy: ""

# A DaemonSet that reads each node's GPUs, so that runs avoid busy and faulty cards. See docs/gpus.md.
gpuAgent:
  enabled: false
  image:
    repository: localhost/espalier/gpu-agent
    tag: ""
    digest: ""
    pullPolicy: IfNotPresent
  # An existing namespace. Defaults to the release's.
  namespace: ""
  # The kubelet's folder, which tells which pod holds which card. It needs root and a host path.
  # Set to "", the agent passes restricted Pod Security.
  podResources: /var/lib/kubelet/pod-resources
  interval: 10s
  # Set to "" where NVIDIA's runtime is the default.
  runtimeClassName: nvidia
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 256Mi}

metrics:
  # Plain HTTP on port 8080, behind a Service.
  enabled: true
  # A ServiceMonitor and a PrometheusRule. Both need the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # Added to those three, for the selectors of Prometheus and Grafana.
  labels: {}
