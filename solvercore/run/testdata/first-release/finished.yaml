apiVersion: espalier.dev/v1alpha1
kind: SolveJob
metadata: {name: plan}
spec: {model: {uri: plan.lp}, gapLimit: 0.001, timeLimit: 1m, output: {uri: out}}
---
apiVersion: espalier.dev/v1alpha1
kind: SolveJob
metadata: {name: shop}
spec: {model: {uri: shop.txt}, output: {uri: out}}
---
apiVersion: espalier.dev/v1alpha1
kind: SolveJob
metadata: {name: misread}
spec: {model: {uri: misread.lp}, output: {uri: out}}
---
apiVersion: espalier.dev/v1alpha1
kind: SimulationBatch
metadata: {name: sweep}
spec: {evaluator: {builtin: psig20}, sample: {count: 3}, output: {uri: out}}
