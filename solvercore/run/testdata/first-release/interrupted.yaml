apiVersion: espalier.dev/v1alpha1
kind: SolveJob
metadata: {name: interrupted}
spec: {model: {generate: {family: jobshop, size: 15x15}}, engine: scip, threads: 1, timeLimit: 20s, output: {uri: out}}
