nameReference:
  - kind: ConfigMap
    fieldSpecs: [{kind: SolveJob, path: spec/model/configMap/name}]
