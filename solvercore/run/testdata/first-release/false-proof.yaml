apiVersion: espalier.dev/v1alpha1
kind: SolveJob
metadata: {name: big-m}
spec: {model: {uri: big-m.lp}, output: {uri: out}}
