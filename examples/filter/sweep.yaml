# Simulates an even sample of filter.yaml's designs, to check the set-up before a search.
#   solvercore run examples/filter/sweep.yaml
apiVersion: espalier.dev/v1alpha1
kind: SimulationBatch
metadata:
  name: filter
spec:
  catalogs:
    - {name: R1, uri: resistors.csv}
    - {name: R2, uri: resistors.csv}
    - {name: R3, uri: resistors.csv}
    - {name: R4, uri: resistors.csv}
    - {name: C1, uri: capacitors.csv}
    - {name: C2, uri: capacitors.csv}
    - {name: C3, uri: capacitors.csv}
    - {name: C4, uri: capacitors.csv}
  variables:
    - {name: gbw, values: [1000000, 3000000, 10000000]}   # the op-amps' bandwidth, in Hz
  rules:
    - C1.value >= C2.value && C3.value >= C4.value
  evaluator:
    command: [ngspice, -b, filter.cir]
    templates: [{uri: filter.cir.in}]
    outputs: [{name: pmax}, {name: pmin}, {name: stop}]   # ngspice prints "pmax = 1.2e-01", in dB
    timeLimit: 1m
  objectives: [{metric: stop}]       # the highest gain from 30 kHz up
  constraints:                       # the gain up to 10 kHz
    - {metric: pmax, max: 0.5}
    - {metric: pmin, min: -0.5}
  sample: {count: 40}
