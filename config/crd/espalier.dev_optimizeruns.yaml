---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: optimizeruns.espalier.dev
spec:
  group: espalier.dev
  names:
    categories:
    - espalier
    kind: OptimizeRun
    listKind: OptimizeRunList
    plural: optimizeruns
    shortNames:
    - optimize
    singular: optimizerun
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.best.objective
      name: Best
      type: number
    - jsonPath: .status.best.feasible
      name: Feasible
      type: boolean
    - jsonPath: .status.evaluations
      name: Evaluations
      type: integer
    - jsonPath: .status.converged
      name: Converged
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: OptimizeRun searches a catalogue and variables for the best feasible
          design, against an expensive evaluator.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: OptimizeRunSpec describes a search.
            properties:
              asynchronous:
                description: |-
                  Asynchronous proposes a design whenever a worker is free, and does not wait for a batch. The history then depends
                  on the order in which evaluations finish.
                type: boolean
              batchSize:
                description: |-
                  BatchSize is the number of designs that auto proposes at a time. It defaults to pods times workers
                  at the first attempt, and is then recorded, so that a resume on other hardware matches.
                format: int32
                maximum: 1024
                minimum: 1
                type: integer
              catalog:
                description: Catalog is a CSV file with a row for each valid combination
                  of parts. A column called id names the rows.
                properties:
                  configMap:
                    description: ConfigMap names a ConfigMap in the resource's namespace.
                    properties:
                      key:
                        description: Key picks one entry. Without it, every entry
                          is a file.
                        maxLength: 253
                        pattern: ^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                        type: string
                      name:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  generate:
                    description: Generate makes instances of a built-in family.
                    properties:
                      count:
                        description: Count is the number of instances to train on.
                          The default is 1,000.
                        format: int32
                        maximum: 1000000
                        minimum: 1
                        type: integer
                      family:
                        enum:
                        - jobshop
                        - deliveries
                        - setcover
                        - auctions
                        - facilities
                        - indset
                        type: string
                      seed:
                        format: int64
                        minimum: 0
                        type: integer
                      size:
                        description: Size is written as the family expects, such as
                          "10x10".
                        maxLength: 32
                        type: string
                    required:
                    - family
                    type: object
                  inline:
                    description: Inline is the file's text.
                    maxLength: 131072
                    minLength: 1
                    type: string
                  sha256:
                    description: |-
                      SHA256 is the digest that the file must have. A folder's digest is that of the output of
                      sha256sum for its files, sorted by name.
                    pattern: ^[0-9a-fA-F]{64}$
                    type: string
                  uri:
                    description: |-
                      URI is a path, or an https, s3, gs, azblob or pvc://claim/path address.
                      Where many files are expected it may name a folder.
                    maxLength: 4096
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set exactly one of uri, configMap, inline and generate
                  rule: '[has(self.uri), has(self.configMap), has(self.inline), has(self.generate)].exists_one(x,
                    x)'
                - message: sha256 does not apply to generate
                  rule: '!(has(self.generate) && has(self.sha256))'
              catalogs:
                description: |-
                  Catalogs are CSV files, and a design takes one row from each. A column name that several share
                  becomes name.column.
                items:
                  description: NamedSource is a source with the name that it goes
                    by.
                  properties:
                    configMap:
                      description: ConfigMap names a ConfigMap in the resource's namespace.
                      properties:
                        key:
                          description: Key picks one entry. Without it, every entry
                            is a file.
                          maxLength: 253
                          pattern: ^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    generate:
                      description: Generate makes instances of a built-in family.
                      properties:
                        count:
                          description: Count is the number of instances to train on.
                            The default is 1,000.
                          format: int32
                          maximum: 1000000
                          minimum: 1
                          type: integer
                        family:
                          enum:
                          - jobshop
                          - deliveries
                          - setcover
                          - auctions
                          - facilities
                          - indset
                          type: string
                        seed:
                          format: int64
                          minimum: 0
                          type: integer
                        size:
                          description: Size is written as the family expects, such
                            as "10x10".
                          maxLength: 32
                          type: string
                      required:
                      - family
                      type: object
                    inline:
                      description: Inline is the file's text.
                      maxLength: 131072
                      minLength: 1
                      type: string
                    name:
                      description: Name defaults to the last part of the URI, or to
                        the ConfigMap's key.
                      maxLength: 255
                      type: string
                    sha256:
                      description: |-
                        SHA256 is the digest that the file must have. A folder's digest is that of the output of
                        sha256sum for its files, sorted by name.
                      pattern: ^[0-9a-fA-F]{64}$
                      type: string
                    uri:
                      description: |-
                        URI is a path, or an https, s3, gs, azblob or pvc://claim/path address.
                        Where many files are expected it may name a folder.
                      maxLength: 4096
                      minLength: 1
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of uri, configMap, inline and generate
                    rule: '[has(self.uri), has(self.configMap), has(self.inline),
                      has(self.generate)].exists_one(x, x)'
                  - message: sha256 does not apply to generate
                    rule: '!(has(self.generate) && has(self.sha256))'
                maxItems: 64
                type: array
              constraints:
                description: Constraints are limits on the evaluator's metrics. They
                  hold beside the answers' own constraints.
                items:
                  description: MetricLimit keeps a metric within one bound or two.
                    Equal bounds make it an equality.
                  properties:
                    max:
                      type: number
                    metric:
                      maxLength: 63
                      minLength: 1
                      type: string
                    min:
                      type: number
                  required:
                  - metric
                  type: object
                  x-kubernetes-validations:
                  - message: set min, max or both
                    rule: has(self.min) || has(self.max)
                  - message: min must not be above max
                    rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                maxItems: 200
                type: array
              deadline:
                description: Deadline fails a run that takes longer. It counts waiting
                  and retries, but not time suspended.
                maxLength: 51
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,3}$
                type: string
              direction:
                description: Direction is that of the answers' own objective, and
                  is minimize by default.
                enum:
                - minimize
                - maximize
                type: string
              equalityTolerance:
                description: EqualityTolerance is how far from 0 an equality may be.
                  The default is 0.0001.
                exclusiveMinimum: true
                minimum: 0
                type: number
              evaluator:
                description: 'Evaluator is the simulation that scores a design: a
                  built-in, a program that speaks JSON lines, or a command with outputs.'
                properties:
                  builtin:
                    description: Builtin brings its own catalogue and variables, each
                      used unless the spec has one.
                    enum:
                    - psig20
                    - psig40
                    - normcon40
                    - tether-net
                    type: string
                  command:
                    description: Command is the program and its arguments. No shell
                      is involved.
                    items:
                      type: string
                    maxItems: 256
                    minItems: 1
                    type: array
                  env:
                    additionalProperties:
                      type: string
                    description: Env is added to the program's environment.
                    maxProperties: 128
                    type: object
                  files:
                    description: Files are placed in each worker's folder, beside
                      the files that the command names.
                    items:
                      description: NamedSource is a source with the name that it goes
                        by.
                      properties:
                        configMap:
                          description: ConfigMap names a ConfigMap in the resource's
                            namespace.
                          properties:
                            key:
                              description: Key picks one entry. Without it, every
                                entry is a file.
                              maxLength: 253
                              pattern: ^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                              type: string
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - name
                          type: object
                        generate:
                          description: Generate makes instances of a built-in family.
                          properties:
                            count:
                              description: Count is the number of instances to train
                                on. The default is 1,000.
                              format: int32
                              maximum: 1000000
                              minimum: 1
                              type: integer
                            family:
                              enum:
                              - jobshop
                              - deliveries
                              - setcover
                              - auctions
                              - facilities
                              - indset
                              type: string
                            seed:
                              format: int64
                              minimum: 0
                              type: integer
                            size:
                              description: Size is written as the family expects,
                                such as "10x10".
                              maxLength: 32
                              type: string
                          required:
                          - family
                          type: object
                        inline:
                          description: Inline is the file's text.
                          maxLength: 131072
                          minLength: 1
                          type: string
                        name:
                          description: Name defaults to the last part of the URI,
                            or to the ConfigMap's key.
                          maxLength: 255
                          type: string
                        sha256:
                          description: |-
                            SHA256 is the digest that the file must have. A folder's digest is that of the output of
                            sha256sum for its files, sorted by name.
                          pattern: ^[0-9a-fA-F]{64}$
                          type: string
                        uri:
                          description: |-
                            URI is a path, or an https, s3, gs, azblob or pvc://claim/path address.
                            Where many files are expected it may name a folder.
                          maxLength: 4096
                          minLength: 1
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of uri, configMap, inline and generate
                        rule: '[has(self.uri), has(self.configMap), has(self.inline),
                          has(self.generate)].exists_one(x, x)'
                      - message: sha256 does not apply to generate
                        rule: '!(has(self.generate) && has(self.sha256))'
                    maxItems: 32
                    type: array
                  image:
                    description: Image holds the command on a cluster, and needs nothing
                      of Espalier's. A local run ignores it.
                    maxLength: 1024
                    type: string
                  options:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      x-kubernetes-int-or-string: true
                    description: Options are the built-in's own settings.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: write a number this large in quotes
                      rule: self.all(k, type(self[k]) != int || (self[k] >= -2147483648
                        && self[k] <= 2147483647))
                  outageLimit:
                    description: |-
                      OutageLimit is how long to retry while the evaluator is unavailable, before the run stops to be resumed later.
                      The default is as long as the run has worked, from 30s to 1h.
                    maxLength: 51
                    pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,3}$
                    type: string
                  outputs:
                    description: |-
                      Outputs say where the command leaves its numbers. With them it speaks no protocol: it runs once for each design,
                      in a clean folder, and its arguments may have placeholders too.
                    items:
                      description: |-
                        EvaluatorOutput is one number that a command leaves behind. With none of pattern, column and path, it is the
                        number after the last "name =" or "name:".
                      properties:
                        column:
                          description: Column is a heading of a CSV file.
                          maxLength: 255
                          type: string
                        file:
                          description: File lies in the evaluation's folder. The default
                            is the command's standard output.
                          maxLength: 1024
                          type: string
                        name:
                          description: Name is the metric's. An output called objective
                            is the objective.
                          maxLength: 63
                          minLength: 1
                          type: string
                        path:
                          description: Path leads through a JSON file, as in modes[0].frequency.
                          maxLength: 1024
                          type: string
                        pattern:
                          description: Pattern is a regular expression. The number
                            is the first group of its last match.
                          maxLength: 1024
                          type: string
                        row:
                          description: Row counts the column's rows from 1, or from
                            the end if it is negative. The default is -1.
                          format: int32
                          type: integer
                          x-kubernetes-validations:
                          - message: rows count from 1
                            rule: self != 0
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set at most one of pattern, column and path
                        rule: '[has(self.pattern), has(self.column), has(self.path)].filter(x,
                          x).size() <= 1'
                      - message: row applies only to a column
                        rule: has(self.column) || !has(self.row)
                    maxItems: 200
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  templates:
                    description: Templates are input files in which each @name@ is
                      replaced by the input's value. A name that ends in .in loses
                      that.
                    items:
                      description: NamedSource is a source with the name that it goes
                        by.
                      properties:
                        configMap:
                          description: ConfigMap names a ConfigMap in the resource's
                            namespace.
                          properties:
                            key:
                              description: Key picks one entry. Without it, every
                                entry is a file.
                              maxLength: 253
                              pattern: ^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                              type: string
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - name
                          type: object
                        generate:
                          description: Generate makes instances of a built-in family.
                          properties:
                            count:
                              description: Count is the number of instances to train
                                on. The default is 1,000.
                              format: int32
                              maximum: 1000000
                              minimum: 1
                              type: integer
                            family:
                              enum:
                              - jobshop
                              - deliveries
                              - setcover
                              - auctions
                              - facilities
                              - indset
                              type: string
                            seed:
                              format: int64
                              minimum: 0
                              type: integer
                            size:
                              description: Size is written as the family expects,
                                such as "10x10".
                              maxLength: 32
                              type: string
                          required:
                          - family
                          type: object
                        inline:
                          description: Inline is the file's text.
                          maxLength: 131072
                          minLength: 1
                          type: string
                        name:
                          description: Name defaults to the last part of the URI,
                            or to the ConfigMap's key.
                          maxLength: 255
                          type: string
                        sha256:
                          description: |-
                            SHA256 is the digest that the file must have. A folder's digest is that of the output of
                            sha256sum for its files, sorted by name.
                          pattern: ^[0-9a-fA-F]{64}$
                          type: string
                        uri:
                          description: |-
                            URI is a path, or an https, s3, gs, azblob or pvc://claim/path address.
                            Where many files are expected it may name a folder.
                          maxLength: 4096
                          minLength: 1
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of uri, configMap, inline and generate
                        rule: '[has(self.uri), has(self.configMap), has(self.inline),
                          has(self.generate)].exists_one(x, x)'
                      - message: sha256 does not apply to generate
                        rule: '!(has(self.generate) && has(self.sha256))'
                    maxItems: 32
                    type: array
                  timeLimit:
                    description: TimeLimit is for one evaluation, which then counts
                      as failed. The default is 24h.
                    maxLength: 51
                    pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,3}$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set exactly one of builtin and command
                  rule: has(self.builtin) != has(self.command)
                - message: options apply only to a builtin
                  rule: has(self.builtin) || !has(self.options)
                - message: image, files and env apply only to a command
                  rule: has(self.command) || !(has(self.image) || has(self.files)
                    || has(self.env))
                - message: outputs apply only to a command
                  rule: has(self.command) || !has(self.outputs)
                - message: templates need outputs, which say where the command leaves
                    its numbers
                  rule: has(self.outputs) || !has(self.templates)
              gpu:
                description: GPU asks for GPUs, which only an evaluator's command,
                  and a training on the device cuda, can use.
                properties:
                  count:
                    description: Count is the number of cards or MIG slices. The default
                      is 1.
                    format: int32
                    maximum: 64
                    minimum: 1
                    type: integer
                  fallbackAfter:
                    description: FallbackAfter is how long a preferred GPU is waited
                      for. The default is 10m.
                    maxLength: 51
                    pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,3}$
                    type: string
                  migProfile:
                    description: MIGProfile asks for slices, such as 1g.10gb, in place
                      of whole cards.
                    pattern: ^([1-9]c\.)?[1-9]g\.[0-9]{1,3}gb(\.me)?$
                    type: string
                  minComputeCapability:
                    description: MinComputeCapability is quoted text such as "8.0".
                    pattern: ^[1-9][0-9]?\.[0-9]$
                    type: string
                  minMemory:
                    description: MinMemory is the least memory of each card, such
                      as 20Gi.
                    pattern: ^[0-9]{1,6}(\.[0-9]{1,3})?[MG]i?$
                    type: string
                  need:
                    description: Need is required by default. A run that only prefers
                      a GPU falls back to the CPU.
                    enum:
                    - required
                    - preferred
                    type: string
                  timeSliced:
                    description: TimeSliced accepts a time-sliced card despite MinMemory,
                      although other pods can then take its memory.
                    type: boolean
                type: object
                x-kubernetes-validations:
                - message: 'set minMemory or migProfile, not both: a profile fixes
                    the memory'
                  rule: '!(has(self.minMemory) && has(self.migProfile))'
                - message: 'fallbackAfter applies only with need: preferred'
                  rule: '!has(self.fallbackAfter) || (has(self.need) && self.need
                    == ''preferred'')'
              keepJob:
                description: |-
                  KeepJob is how long a finished run's Job and pods stay, for their logs. The default is 1h.
                  The resource and its result always stay.
                maxLength: 51
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,3}$
                type: string
              keepResults:
                description: |-
                  KeepResults is how many results stay in the output. Older ones are deleted, with checkpoints that no run
                  will use. The last good result and any policy in service or pinned always stay. By default nothing is deleted.
                format: int32
                maximum: 10000
                minimum: 1
                type: integer
              maxEvaluations:
                description: |-
                  MaxEvaluations is the budget, failures included. Raising it continues the run. The default is
                  300 for auto, and 10,100 for navco and mdpso.
                format: int32
                maximum: 200000
                minimum: 1
                type: integer
              method:
                description: Method is auto by default, or navco if a recommender
                  is named by policyRef or policy.
                enum:
                - auto
                - navco
                - mdpso
                type: string
              navco:
                description: NavCo adjusts navco.
                properties:
                  contexts:
                    description: Contexts is the number of settings of the variables
                      to train on. The default is 80.
                    format: int32
                    maximum: 5000
                    minimum: 2
                    type: integer
                  cycleWeight:
                    description: CycleWeight multiplies the mean squared curl in the
                      loss. The default is 0.003.
                    maximum: 1000
                    minimum: 0
                    type: number
                  epochs:
                    description: Epochs is the number of passes over the training
                      contexts.
                    format: int32
                    maximum: 100000
                    minimum: 1
                    type: integer
                  loss:
                    description: |-
                      Loss edge is the squared error of each flow, and sign, the default, adds a loss on its sign. With
                      node, the network learns a score for each row instead.
                    enum:
                    - sign
                    - edge
                    - node
                    type: string
                  subgraphRows:
                    description: SubgraphRows is the number of rows evaluated in each
                      context. The default is 30.
                    format: int32
                    maximum: 300
                    minimum: 2
                    type: integer
                  transform:
                    description: Transform is applied to the energies before their
                      differences are learned. The default is rank.
                    enum:
                    - rank
                    - raw
                    - linear
                    - log
                    - log10x
                    - log1000x
                    - exponential
                    type: string
                type: object
              noisy:
                description: |-
                  Noisy says whether a design's outputs differ from one evaluation to the next. A noisy search repeats its best
                  designs, and reports a mean. If it is unset, auto repeats one design to find out, once its models suspect noise.
                type: boolean
              objectives:
                description: |-
                  Objectives name the evaluator's metrics to minimise or maximise. Several give a Pareto front.
                  The default is the answers' own objective.
                items:
                  description: Objective is a metric to make small, or large.
                  properties:
                    direction:
                      description: Direction is minimize by default.
                      enum:
                      - minimize
                      - maximize
                      type: string
                    metric:
                      description: Metric may also be objective, for the answers'
                        own.
                      maxLength: 63
                      minLength: 1
                      type: string
                    reference:
                      description: |-
                        Reference is the worst value that is of interest, among several objectives. The search looks no further, and the
                        hypervolume is measured from it. The default lies a tenth of the front's extent beyond the front.
                      type: number
                  required:
                  - metric
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - metric
                x-kubernetes-list-type: map
              output:
                description: |-
                  Output is where results are kept. The default is ./results locally, and the chart's default
                  store on a cluster.
                properties:
                  uri:
                    description: 'URI is a folder: a path, or an s3, gs, azblob or
                      pvc://claim/path address.'
                    maxLength: 1024
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: a web address cannot be written to
                      rule: '!self.startsWith(''http://'') && !self.startsWith(''https://'')'
                required:
                - uri
                type: object
              pod:
                description: |-
                  PodSettings are the parts of a work pod that a user may set. None of them can give the pod a
                  privilege, a host path or an API token. They are not part of a run's hash.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: espalier.dev/, AppArmor, seccomp and device annotations
                        are reserved
                      rule: self.all(key, !key.startsWith('espalier.dev/') && !key.startsWith('container.apparmor.')
                        && !key.startsWith('container.seccomp.') && !key.startsWith('seccomp.')
                        && !key.startsWith('cdi.k8s.io/'))
                  env:
                    items:
                      description: EnvVar is an environment variable.
                      properties:
                        name:
                          maxLength: 253
                          minLength: 1
                          type: string
                          x-kubernetes-validations:
                          - message: the manager sets this variable
                            rule: '!self.startsWith(''ESPALIER_'') && !(self in [''NVIDIA_VISIBLE_DEVICES'',
                              ''JOB_COMPLETION_INDEX''])'
                        value:
                          maxLength: 32768
                          type: string
                        valueFrom:
                          description: EnvSource is where a variable's value is kept.
                          properties:
                            configMapKeyRef:
                              description: Selects a key from a ConfigMap.
                              properties:
                                key:
                                  description: |-
                                    The key to select from the ConfigMap's Data field.
                                    Keys in the BinaryData field are not currently propagated to container env vars.
                                  type: string
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its
                                    key must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            secretKeyRef:
                              description: SecretKeySelector selects a key of a Secret.
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must
                                    be a valid secret key.
                                  type: string
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key
                                    must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretKeyRef and configMapKeyRef
                            rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set value or valueFrom, not both
                        rule: '!(has(self.value) && has(self.valueFrom))'
                    maxItems: 128
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  fsGroup:
                    description: |-
                      FSGroup has the kubelet give every file on the pod's writable claims to that group, and let the group write to it.
                      By default that is done only to a claim that is empty.
                    format: int64
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  imagePullSecrets:
                    items:
                      description: |-
                        LocalObjectReference contains enough information to let you locate the
                        referenced object inside the same namespace.
                      properties:
                        name:
                          default: ""
                          description: |-
                            Name of the referent.
                            This field is effectively required, but due to backwards compatibility is
                            allowed to be empty. Instances of this type with an empty value here are
                            almost certainly wrong.
                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    maxItems: 16
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: espalier.dev/ and batch.kubernetes.io/ labels are reserved
                      rule: self.all(key, !key.startsWith('espalier.dev/') && !key.startsWith('batch.kubernetes.io/'))
                  nodeAffinity:
                    description: Node affinity is a group of node affinity scheduling
                      rules.
                    properties:
                      preferredDuringSchedulingIgnoredDuringExecution:
                        description: |-
                          The scheduler will prefer to schedule pods to nodes that satisfy
                          the affinity expressions specified by this field, but it may choose
                          a node that violates one or more of the expressions. The node that is
                          most preferred is the one with the greatest sum of weights, i.e.
                          for each node that meets all of the scheduling requirements (resource
                          request, requiredDuringScheduling affinity expressions, etc.),
                          compute a sum by iterating through the elements of this field and adding
                          "weight" to the sum if the node matches the corresponding matchExpressions; the
                          node(s) with the highest sum are the most preferred.
                        items:
                          description: |-
                            An empty preferred scheduling term matches all objects with implicit weight 0
                            (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                          properties:
                            preference:
                              description: A node selector term, associated with the
                                corresponding weight.
                              properties:
                                matchExpressions:
                                  description: A list of node selector requirements
                                    by node's labels.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  description: A list of node selector requirements
                                    by node's fields.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            weight:
                              description: Weight associated with matching the corresponding
                                nodeSelectorTerm, in the range 1-100.
                              format: int32
                              type: integer
                          required:
                          - preference
                          - weight
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      requiredDuringSchedulingIgnoredDuringExecution:
                        description: |-
                          If the affinity requirements specified by this field are not met at
                          scheduling time, the pod will not be scheduled onto the node.
                          If the affinity requirements specified by this field cease to be met
                          at some point during pod execution (e.g. due to an update), the system
                          may or may not try to eventually evict the pod from its node.
                        properties:
                          nodeSelectorTerms:
                            description: Required. A list of node selector terms.
                              The terms are ORed.
                            items:
                              description: |-
                                A null or empty node selector term matches no objects. The requirements of
                                them are ANDed.
                                The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                              properties:
                                matchExpressions:
                                  description: A list of node selector requirements
                                    by node's labels.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  description: A list of node selector requirements
                                    by node's fields.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - nodeSelectorTerms
                        type: object
                        x-kubernetes-map-type: atomic
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    maxProperties: 64
                    type: object
                  priorityClassName:
                    description: ObjectName names an object in the resource's own
                      namespace.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                    x-kubernetes-validations:
                    - message: system priorities are not for work pods
                      rule: '!self.startsWith(''system-'')'
                  resources:
                    description: |-
                      Resources default to those of the namespace's LimitRange, or else to a request of half a core and 256Mi.
                      Thread counts and memory limits follow them.
                    properties:
                      limits:
                        additionalProperties:
                          description: Quantity is an amount such as 2, 500m or 4Gi.
                          pattern: ^[0-9]{1,19}(\.[0-9]{1,9})?([KMGTPE]i|[numkMGTPE])?$
                          x-kubernetes-int-or-string: true
                        maxProperties: 16
                        type: object
                      requests:
                        additionalProperties:
                          description: Quantity is an amount such as 2, 500m or 4Gi.
                          pattern: ^[0-9]{1,19}(\.[0-9]{1,9})?([KMGTPE]i|[numkMGTPE])?$
                          x-kubernetes-int-or-string: true
                        maxProperties: 16
                        type: object
                    type: object
                  runAsUser:
                    description: RunAsUser is the pod's user and group. The default
                      is 65532.
                    format: int64
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  runtimeClassName:
                    description: ObjectName names an object in the resource's own
                      namespace.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                  serviceAccountName:
                    description: ServiceAccountName is for a cloud's workload identity.
                      No API token is mounted.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                  supplementalGroups:
                    description: SupplementalGroups let the pod write to a claim that
                      belongs to one of them.
                    items:
                      format: int64
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    maxItems: 16
                    type: array
                  tolerations:
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: |-
                            Effect indicates the taint effect to match. Empty means match all taint effects.
                            When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: |-
                            Key is the taint key that the toleration applies to. Empty means match all taint keys.
                            If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: |-
                            Operator represents a key's relationship to the value.
                            Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                            Exists is equivalent to wildcard for value, so that a pod can
                            tolerate all taints of a particular category.
                            Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: |-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                            it is not set, which means tolerate the taint forever (do not evict). Zero and
                            negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: |-
                            Value is the taint value the toleration matches to.
                            If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 64
                    type: array
                  volumes:
                    items:
                      description: Volume is a volume and the place where it is mounted.
                      properties:
                        claim:
                          description: Claim names a PersistentVolumeClaim.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                        configMap:
                          description: ConfigMap names a ConfigMap. Unlike a source,
                            it is not watched.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                        emptyDir:
                          description: EmptyDir is scratch space that lasts as long
                            as the pod.
                          properties:
                            medium:
                              description: StorageMedium defines ways that storage
                                can be allocated to a volume.
                              enum:
                              - Memory
                              type: string
                            sizeLimit:
                              description: Quantity is an amount such as 2, 500m or
                                4Gi.
                              pattern: ^[0-9]{1,19}(\.[0-9]{1,9})?([KMGTPE]i|[numkMGTPE])?$
                              x-kubernetes-int-or-string: true
                          type: object
                        mountPath:
                          description: MountPath may be /tmp, which replaces the pod's
                            scratch space.
                          maxLength: 256
                          pattern: ^(/\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*)+$
                          type: string
                          x-kubernetes-validations:
                          - message: /espalier is reserved
                            rule: self != '/espalier' && !self.startsWith('/espalier/')
                        readOnly:
                          type: boolean
                        secret:
                          description: ObjectName names an object in the resource's
                            own namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - mountPath
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of claim, configMap, secret and emptyDir
                        rule: '[has(self.claim), has(self.configMap), has(self.secret),
                          has(self.emptyDir)].exists_one(x, x)'
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - mountPath
                    x-kubernetes-list-type: map
                type: object
              pods:
                description: Pods above 1 spreads the evaluations over a cluster,
                  as one SimulationBatch. A local run ignores it.
                format: int32
                maximum: 1024
                minimum: 1
                type: integer
              policy:
                description: Policy is a policy file.
                properties:
                  configMap:
                    description: ConfigMap names a ConfigMap in the resource's namespace.
                    properties:
                      key:
                        description: Key picks one entry. Without it, every entry
                          is a file.
                        maxLength: 253
                        pattern: ^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                        type: string
                      name:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  generate:
                    description: Generate makes instances of a built-in family.
                    properties:
                      count:
                        description: Count is the number of instances to train on.
                          The default is 1,000.
                        format: int32
                        maximum: 1000000
                        minimum: 1
                        type: integer
                      family:
                        enum:
                        - jobshop
                        - deliveries
                        - setcover
                        - auctions
                        - facilities
                        - indset
                        type: string
                      seed:
                        format: int64
                        minimum: 0
                        type: integer
                      size:
                        description: Size is written as the family expects, such as
                          "10x10".
                        maxLength: 32
                        type: string
                    required:
                    - family
                    type: object
                  inline:
                    description: Inline is the file's text.
                    maxLength: 131072
                    minLength: 1
                    type: string
                  sha256:
                    description: |-
                      SHA256 is the digest that the file must have. A folder's digest is that of the output of
                      sha256sum for its files, sorted by name.
                    pattern: ^[0-9a-fA-F]{64}$
                    type: string
                  uri:
                    description: |-
                      URI is a path, or an https, s3, gs, azblob or pvc://claim/path address.
                      Where many files are expected it may name a folder.
                    maxLength: 4096
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set exactly one of uri, configMap, inline and generate
                  rule: '[has(self.uri), has(self.configMap), has(self.inline), has(self.generate)].exists_one(x,
                    x)'
                - message: sha256 does not apply to generate
                  rule: '!(has(self.generate) && has(self.sha256))'
              policyRef:
                description: PolicyRef names a TrainJob.
                properties:
                  name:
                    maxLength: 253
                    minLength: 1
                    type: string
                  namespace:
                    description: Namespace is the resource's own by default. A TrainJob
                      elsewhere has to list this one in its shareWith.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    type: string
                  sha256:
                    description: SHA256 picks an older policy from the TrainJob's
                      history.
                    pattern: ^[0-9a-f]{64}$
                    type: string
                required:
                - name
                type: object
              policyWait:
                description: |-
                  PolicyWait is how long a new run waits for that TrainJob's current generation. After it, the run
                  takes the last good policy, or none. The default is 1h.
                maxLength: 51
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,3}$
                type: string
              retries:
                description: |-
                  Retries is how often a failed pod is replaced. The default is 3. An eviction uses none up,
                  and bad input is never retried.
                format: int32
                maximum: 100
                minimum: 0
                type: integer
              rules:
                description: Rules are conditions on the inputs, in CEL, such as "width
                  <= 2 * height". A design that breaks one is never evaluated.
                items:
                  maxLength: 4096
                  type: string
                maxItems: 100
                type: array
              runID:
                description: RunID is free text. Change it to run the same inputs
                  again.
                maxLength: 253
                type: string
              seed:
                format: int64
                maximum: 2147483647
                minimum: 0
                type: integer
              startFrom:
                description: |-
                  StartFrom are tables of earlier evaluations, such as another run's export or a SimulationBatch's
                  result. They cost none of the budget, but their best is evaluated again. A row with no objective and no error is evaluated first.
                items:
                  description: Source says where an input comes from.
                  properties:
                    configMap:
                      description: ConfigMap names a ConfigMap in the resource's namespace.
                      properties:
                        key:
                          description: Key picks one entry. Without it, every entry
                            is a file.
                          maxLength: 253
                          pattern: ^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    generate:
                      description: Generate makes instances of a built-in family.
                      properties:
                        count:
                          description: Count is the number of instances to train on.
                            The default is 1,000.
                          format: int32
                          maximum: 1000000
                          minimum: 1
                          type: integer
                        family:
                          enum:
                          - jobshop
                          - deliveries
                          - setcover
                          - auctions
                          - facilities
                          - indset
                          type: string
                        seed:
                          format: int64
                          minimum: 0
                          type: integer
                        size:
                          description: Size is written as the family expects, such
                            as "10x10".
                          maxLength: 32
                          type: string
                      required:
                      - family
                      type: object
                    inline:
                      description: Inline is the file's text.
                      maxLength: 131072
                      minLength: 1
                      type: string
                    sha256:
                      description: |-
                        SHA256 is the digest that the file must have. A folder's digest is that of the output of
                        sha256sum for its files, sorted by name.
                      pattern: ^[0-9a-fA-F]{64}$
                      type: string
                    uri:
                      description: |-
                        URI is a path, or an https, s3, gs, azblob or pvc://claim/path address.
                        Where many files are expected it may name a folder.
                      maxLength: 4096
                      minLength: 1
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of uri, configMap, inline and generate
                    rule: '[has(self.uri), has(self.configMap), has(self.inline),
                      has(self.generate)].exists_one(x, x)'
                  - message: sha256 does not apply to generate
                    rule: '!(has(self.generate) && has(self.sha256))'
                maxItems: 16
                type: array
              storeSecret:
                description: |-
                  StoreSecret names a Secret whose keys, such as AWS_ACCESS_KEY_ID, become the pod's environment.
                  It replaces the chart's default. This and the settings below it apply on a cluster only.
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
              suspend:
                description: Suspend stops the run's pods. When it is unset again,
                  the run resumes from what it has stored.
                type: boolean
              swarm:
                description: Swarm adjusts navco and mdpso.
                properties:
                  particles:
                    description: Particles defaults to 101.
                    format: int32
                    maximum: 2000
                    minimum: 2
                    type: integer
                  stallIterations:
                    description: StallIterations stops the run after this many iterations
                      with no improvement. The default is 15.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              target:
                description: Target stops the run once a feasible design is at least
                  this good.
                type: number
              variables:
                items:
                  description: Variable is a number to choose between two bounds,
                    both included, or one of some listed values.
                  properties:
                    max:
                      type: number
                    min:
                      type: number
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                    scale:
                      description: Scale is linear by default. Use log for a range
                        that spans orders of magnitude.
                      enum:
                      - linear
                      - log
                      type: string
                    step:
                      description: Step allows only min and the values a whole number
                        of steps above it.
                      exclusiveMinimum: true
                      minimum: 0
                      type: number
                    type:
                      description: Type is continuous by default.
                      enum:
                      - continuous
                      - integer
                      type: string
                    values:
                      description: Values replace min and max. They are all numbers,
                        which have an order, or all texts, which have none.
                      items:
                        description: Value is a number or a text.
                        x-kubernetes-preserve-unknown-fields: true
                      maxItems: 10000
                      minItems: 1
                      type: array
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set both min and max
                    rule: has(self.min) == has(self.max)
                  - message: min must not be above max
                    rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                  - message: a log scale needs min above 0
                    rule: '!has(self.scale) || self.scale != ''log'' || !has(self.min)
                      || self.min > 0.0'
                maxItems: 200
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              workers:
                description: Workers is the number of evaluations at once in each
                  pod. The default is 1.
                format: int32
                maximum: 1024
                minimum: 1
                type: integer
            required:
            - evaluator
            type: object
            x-kubernetes-validations:
            - message: set policy or policyRef, not both
              rule: '!(has(self.policy) && has(self.policyRef))'
            - message: 'there is nothing to choose: set catalog, variables or both'
              rule: has(self.evaluator.builtin) || has(self.catalog) || has(self.catalogs)
                || has(self.variables)
            - message: 'a builtin evaluator cannot use a GPU: remove the request,
                or set gpu.need to preferred, which reserves none'
              rule: '!has(self.evaluator.builtin) || (!has(self.gpu) || (has(self.gpu.need)
                && self.gpu.need == ''preferred'')) && !(has(self.pod) && has(self.pod.resources)
                && has(self.pod.resources.limits) && self.pod.resources.limits.exists(name,
                name.startsWith(''nvidia.com/'')))'
            - message: a target needs a single objective
              rule: '!has(self.objectives) || size(self.objectives) < 2 || !has(self.target)'
            - message: several objectives and asynchronous need method auto
              rule: '!(has(self.objectives) && size(self.objectives) > 1 || has(self.asynchronous)
                && self.asynchronous) || (!has(self.method) || self.method == ''auto'')
                && !has(self.policy) && !has(self.policyRef)'
            - message: ask for GPUs in gpu or in pod.resources, not both
              rule: '!has(self.gpu) || !(has(self.pod) && has(self.pod.resources)
                && has(self.pod.resources.limits) && self.pod.resources.limits.exists(name,
                name.startsWith(''nvidia.com/'')))'
            - message: with objectives, set direction in each of them
              rule: '!(has(self.direction) && has(self.objectives))'
            - message: set catalog or catalogs, not both
              rule: '!(has(self.catalog) && has(self.catalogs))'
          status:
            default:
              observedGeneration: -1
            description: OptimizeRunStatus is the state of a search.
            properties:
              artifacts:
                description: Artifacts are the result's files.
                properties:
                  configMap:
                    description: ConfigMap holds them when there is no store.
                    type: string
                  files:
                    items:
                      description: Artifact is one file of a result.
                      properties:
                        bytes:
                          format: int64
                          type: integer
                        name:
                          type: string
                        sha256:
                          type: string
                      required:
                      - bytes
                      - name
                      - sha256
                      type: object
                    type: array
                  uri:
                    description: URI is the folder that holds them.
                    type: string
                type: object
              attempt:
                description: Attempt is the manager's record of its work on a run.
                  Each attempt has one Job.
                properties:
                  activeSince:
                    description: ActiveSince is when the run began or last resumed.
                      It is unset while the run is suspended.
                    format: date-time
                    type: string
                  claimsOwned:
                    description: ClaimsOwned says that an earlier attempt has done
                      so.
                    type: boolean
                  due:
                    description: Due is the scheduled time that the run serves, if
                      its schedule started it.
                    format: date-time
                    type: string
                  earlierSeconds:
                    description: EarlierSeconds is how long the run had been active
                      before that.
                    format: int64
                    type: integer
                  emptyClaims:
                    description: EmptyClaims are claims that a pod found empty and
                      could not write to. This attempt only gives them to the pod's
                      group.
                    items:
                      type: string
                    type: array
                  envHash:
                    description: EnvHash covers the environment of an evaluator's
                      command. A change restarts even a run that has succeeded.
                    type: string
                  exitCode:
                    description: ExitCode is that of the pod which ended the run.
                    format: int32
                    type: integer
                  failures:
                    description: Failures counts the failed pods of the run's earlier
                      Jobs.
                    format: int32
                    type: integer
                  finishedShards:
                    description: FinishedShards did their part in earlier Jobs, so
                      this one leaves them out.
                    items:
                      format: int32
                      type: integer
                    type: array
                  gpu:
                    description: GPUAttempt is the manager's record of a run's wait
                      for GPUs.
                    properties:
                      givenUpFor:
                        description: GivenUpFor is the pod hash with which the run
                          fell back to the CPU.
                        type: string
                      nodesHash:
                        description: NodesHash covers the nodes that the Job may use.
                        type: string
                      waitingSince:
                        format: date-time
                        type: string
                    type: object
                  job:
                    description: Job is set once the Job has been created.
                    type: string
                  jobUID:
                    description: JobUID tells that Job from another of the same name.
                    type: string
                  limitsHash:
                    description: LimitsHash covers retries and deadline. A change
                      restarts a run that has failed.
                    type: string
                  lostResults:
                    description: LostResults counts the run's Jobs that finished without
                      their result reaching the manager.
                    format: int32
                    type: integer
                  number:
                    description: Number only ever rises, so that no two of a resource's
                      Jobs share a name.
                    format: int32
                    type: integer
                  podHash:
                    description: PodHash covers the settings that shape the pod. A
                      change restarts a run that has not succeeded.
                    type: string
                  specHash:
                    description: SpecHash is the run hash without the contents of
                      ConfigMaps.
                    type: string
                  unchanged:
                    description: Unchanged says that the run found nothing new, and
                      reported a stored result.
                    type: boolean
                type: object
              batch:
                description: Batch is 1 once a spread run has asked for the SimulationBatch
                  that serves it.
                format: int32
                type: integer
              batchSize:
                format: int32
                type: integer
              best:
                description: |-
                  Best is the best feasible design or, while there is none, the one nearest to feasible. With several objectives
                  it is the best in the first.
                properties:
                  evaluation:
                    description: Evaluation is its number in evaluations.csv.
                    format: int32
                    type: integer
                  feasible:
                    type: boolean
                  inputs:
                    description: Inputs holds the row's columns and the variables
                      by name. Inputs too large for a status are left to best.json.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  interval:
                    description: Interval is the two ends of a 95% confidence interval
                      for that mean.
                    items:
                      type: number
                    maxItems: 2
                    type: array
                  metrics:
                    additionalProperties:
                      type: number
                    description: Metrics holds those that objectives and constraints
                      name.
                    maxProperties: 32
                    type: object
                  objective:
                    description: Objective is the first one's value. In a noisy search
                      it is the mean of the replicates.
                    type: number
                  replicates:
                    description: Replicates counts the design's evaluations, if it
                      was repeated.
                    format: int32
                    type: integer
                  violation:
                    description: Violation sums how far the constraints are from holding.
                    type: number
                required:
                - evaluation
                - feasible
                - objective
                type: object
              completionTime:
                format: date-time
                type: string
              conditions:
                description: Conditions are Ready, Reconciling and Stalled, as kstatus
                  reads them.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              converged:
                description: Converged says that the best feasible design has stopped
                  improving.
                type: boolean
              convergence:
                description: Convergence is the best feasible objective, or with several
                  the hypervolume, at some of the evaluations that improved it.
                items:
                  description: ConvergencePoint is the best feasible objective, or
                    the hypervolume, after a number of evaluations.
                  properties:
                    evaluations:
                      format: int32
                      type: integer
                    objective:
                      type: number
                  required:
                  - evaluations
                  - objective
                  type: object
                maxItems: 32
                type: array
              evaluations:
                description: Evaluations counts those finished, over all attempts,
                  failures included.
                format: int32
                type: integer
              failed:
                description: Failed counts the evaluations that gave no numbers.
                format: int32
                type: integer
              folder:
                description: Folder is the resource's own folder in its store, on
                  a cluster. It holds the work and the results of every run.
                type: string
              front:
                description: Front is an even sample of the designs that no other
                  beats in every objective, if there are several.
                items:
                  description: FrontDesign is one design of a Pareto front.
                  properties:
                    evaluation:
                      description: Evaluation is its number in evaluations.csv and
                        front.csv.
                      format: int32
                      type: integer
                    objectives:
                      description: Objectives are in the spec's order.
                      items:
                        type: number
                      maxItems: 8
                      type: array
                  required:
                  - evaluation
                  - objectives
                  type: object
                maxItems: 32
                type: array
              frontSize:
                description: FrontSize counts all of those designs, which front.csv
                  lists.
                format: int32
                type: integer
              gpu:
                description: GPUStatus says what came of a request for GPUs.
                properties:
                  cards:
                    description: Cards are those that they received, up to 64, as
                      the GPU agent reports them.
                    items:
                      description: ReceivedGPU is a card or MIG slice that a pod was
                        given.
                      properties:
                        model:
                          type: string
                        node:
                          type: string
                        uuid:
                          type: string
                      required:
                      - node
                      - uuid
                      type: object
                    type: array
                  nodes:
                    description: Nodes are those that the latest Job's pods were given,
                      up to 64.
                    items:
                      type: string
                    type: array
                  reason:
                    description: Reason says how nodes were chosen, or why the run
                      has no GPU.
                    type: string
                required:
                - reason
                type: object
              hypervolume:
                description: Hypervolume is the front's, measured from the objectives'
                  references.
                type: number
              importance:
                description: Importance lists the inputs that matter most to the first
                  objective, once the search has ended.
                items:
                  description: InputShare is one input's part in the variation of
                    an output.
                  properties:
                    input:
                      maxLength: 128
                      type: string
                    share:
                      description: Share is from 0 to 1.
                      type: number
                  required:
                  - input
                  - share
                  type: object
                maxItems: 10
                type: array
              imported:
                description: Imported counts the evaluations taken from startFrom.
                format: int32
                type: integer
              inputDigest:
                description: InputDigest is the SHA-256 of the inputs that the result
                  answers.
                type: string
              lastError:
                description: LastError is the text of the latest failure.
                maxLength: 1024
                type: string
              maxEvaluations:
                format: int32
                type: integer
              method:
                type: string
              nextCheckTime:
                description: NextCheckTime is when the schedule next looks at the
                  data.
                format: date-time
                type: string
              noisy:
                description: Noisy says that the search treats the evaluator as noisy.
                type: boolean
              notes:
                description: Notes say what the figures do not, such as that a policy
                  went unused.
                items:
                  type: string
                type: array
              observedGeneration:
                format: int64
                type: integer
              policy:
                description: Policy is the policy that the run took from its policyRef.
                properties:
                  configMap:
                    description: ConfigMap holds the file when there is no store.
                    type: string
                  namespace:
                    description: Namespace is that of the ConfigMap, if it is not
                      the resource's own.
                    type: string
                  sha256:
                    type: string
                  uri:
                    description: URI is the policy file.
                    type: string
                required:
                - sha256
                type: object
              recommender:
                description: Recommender describes navco's network.
                properties:
                  curl:
                    description: Curl is the share of its flows' energy that runs
                      in cycles, which no ranking explains.
                    type: number
                  distrusted:
                    description: Distrusted counts the recommendations set aside for
                      their high curl.
                    format: int32
                    type: integer
                  signAccuracy:
                    description: SignAccuracy is the share of pairs of rows that it
                      orders correctly.
                    type: number
                required:
                - curl
                - signAccuracy
                type: object
              runHash:
                description: 'RunHash identifies the run: it covers what affects the
                  result, and runID.'
                type: string
              startTime:
                format: date-time
                type: string
              state:
                description: State is where a run stands.
                enum:
                - Pending
                - Running
                - Suspended
                - Succeeded
                - Failed
                type: string
              stopReason:
                description: StopReason is BudgetSpent, TargetReached, Stalled, SpaceExhausted,
                  EvaluatorFailing or EvaluatorUnavailable.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
