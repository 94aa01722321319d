# A plant's recurring work, applied once. docs/platform.md walks through it.
apiVersion: espalier.dev/v1alpha1
kind: SolveJob
metadata:
  name: deliveries
spec:
  model: {uri: "s3://plans/incoming/"}
  schedule: "@every 10m"
  gapLimit: 0.008
  timeLimit: 1h
  policyRef: {name: deliveries}
  history: {uri: "s3://plans/history/"}
  output: {uri: "s3://plans/solved/"}
  storeSecret: store
  keepResults: 30
---
apiVersion: espalier.dev/v1alpha1
kind: TrainJob
metadata:
  name: deliveries
spec:
  branching:
    instances: {uri: "s3://plans/history/"}
    gapLimit: 0.008
  schedule: "CRON_TZ=Europe/Oslo 0 3 * * 1"
  budget: 2h
  output: {uri: "s3://plans/solved/"}
  storeSecret: store
  keepResults: 10
