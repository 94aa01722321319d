# Chooses a bearing and sizes a pinion. The bearings are invented.
#   solvercore run examples/gearbox/gearbox.yaml
apiVersion: espalier.dev/v1alpha1
kind: OptimizeRun
metadata:
  name: gearbox
spec:
  catalog: {uri: bearings.csv}
  variables:
    - {name: width, min: 15, max: 60}
    - {name: pinion, min: 50, max: 160}
  evaluator:
    command: [python3, gearbox.py]
    timeLimit: 1m
  objectives: [{metric: cost}]
  constraints:
    - {metric: toothLoad, max: 300}       # N for each mm of width
    - {metric: bearingSafety, min: 2.5}
  maxEvaluations: 60
  workers: 2
  seed: 1
