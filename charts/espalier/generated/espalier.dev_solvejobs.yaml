---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: solvejobs.espalier.dev
spec:
  group: espalier.dev
  names:
    categories:
    - espalier
    kind: SolveJob
    listKind: SolveJobList
    plural: solvejobs
    shortNames:
    - solve
    singular: solvejob
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.result
      name: Result
      type: string
    - jsonPath: .status.objective
      name: Objective
      type: number
    - jsonPath: .status.gap
      name: Gap
      type: number
    - jsonPath: .status.nodes
      name: Nodes
      type: integer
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
        description: SolveJob solves a MILP or a job shop exactly, with a learned
          policy if one is named.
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
            description: SolveJobSpec describes a solve.
            properties:
              absoluteGap:
                description: AbsoluteGap stops the solve once the objective is this
                  close to the bound.
                minimum: 0
                type: number
              calendar:
                description: Calendar is the table of shifts and downtime.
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
              columns:
                description: Columns give headings their meanings. Each is OURS=THEIRS,
                  such as "job=Order No".
                items:
                  type: string
                maxItems: 100
                type: array
              dateOrder:
                description: DateOrder says how to read a date such as 01/02/2027,
                  if no other date in its table shows that.
                enum:
                - dmy
                - mdy
                type: string
              deadline:
                description: Deadline fails a run that takes longer. It counts waiting
                  and retries, but not time suspended.
                maxLength: 51
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,3}$
                type: string
              engine:
                description: 'Engine is auto by default: the job-shop engine for a
                  job shop, even one written as a MILP, and both SCIP and HiGHS for
                  any other MILP.'
                enum:
                - auto
                - scip
                - highs
                - jobshop
                type: string
              exact:
                description: Exact asks for a MILP's proof in rational arithmetic,
                  which is otherwise used only where floating point cannot be trusted.
                type: boolean
              gapLimit:
                description: 'GapLimit stops the solve at this relative gap: 0.008
                  is 0.8%.'
                minimum: 0
                type: number
                x-kubernetes-validations:
                - message: 'a gap is a fraction below 1: write 0.05 for 5%'
                  rule: self < 1.0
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
              history:
                description: History is a folder that receives each solved model with
                  its solution, for a TrainJob to learn from.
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
              log:
                description: Log keeps the MILP engines' own logs with the result,
                  as engine.log.
                type: boolean
              memoryLimit:
                description: |-
                  MemoryLimit stops the solve and keeps its incumbent. It is for the whole process, and defaults to
                  nine tenths of the container's limit, or less in a container under 960Mi.
                pattern: ^[0-9]{1,19}(\.[0-9]{1,9})?([KMGTPE]i|[numkMGTPE])?$
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: 'write a size such as 512Mi or 4Gi: a bare number is bytes,
                    and m is a thousandth of a byte'
                  rule: 'type(self) == int ? self >= 1048576 : self.matches(''^([0-9.]+[MGTPE]i?|[0-9]{4,}(k|Ki)|[0-9]{7,}|[0-9]{10,}m)$'')'
              model:
                description: Model is an MPS or LP file or a job shop, or a folder
                  of them, which gives a result for each.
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
              nodeLimit:
                format: int64
                minimum: 1
                type: integer
              now:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  Now is the date or time before which no work is planned. With a warmStart, what had started by then stays, and
                  among equally good schedules the one that moves the fewest operations wins.
                x-kubernetes-int-or-string: true
              objective:
                description: Objective defaults to tardiness if the table has a column
                  due, and otherwise to makespan.
                enum:
                - tardiness
                - late-jobs
                - makespan
                type: string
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
              parameters:
                additionalProperties:
                  description: Parameter is a parameter's value as in the engine's
                    own settings file. In YAML, quote a number or a switch.
                  maxLength: 100
                  type: string
                description: Parameters are SCIP's or HiGHS's, by their own names,
                  and choose that engine. One that could weaken a proof is refused.
                maxProperties: 200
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
                description: Pods share a folder's models, or cooperate on one model.
                  The default is 1. A local run ignores it.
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
              resources:
                description: Resources is the table of pools of operators or tools.
                  A pod's own resources go in pod.resources.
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
              retries:
                description: |-
                  Retries is how often a failed pod is replaced. The default is 3. An eviction uses none up,
                  and bad input is never retried.
                format: int32
                maximum: 100
                minimum: 0
                type: integer
              runID:
                description: RunID is free text. Change it to run the same inputs
                  again.
                maxLength: 253
                type: string
              sameStep:
                description: 'SameStep says what rows with one job and step are: choices
                  of machine (either), or all work to be done (both).'
                enum:
                - either
                - both
                type: string
              schedule:
                description: Schedule says when to look at the model again, and to
                  solve what is new or changed. A local run ignores it.
                maxLength: 128
                type: string
                x-kubernetes-validations:
                - message: write five cron fields, or a shorthand such as @daily
                  rule: self.matches('^(CRON_TZ=[^ ]+ +)?(@(yearly|annually|monthly|weekly|daily|midnight|hourly)|@every
                    [0-9.hms]+|[-0-9A-Za-z*?,/]+( +[-0-9A-Za-z*?,/]+){4})$')
              seed:
                format: int64
                maximum: 2147483647
                minimum: 0
                type: integer
              setups:
                description: Setups is the table of set-ups between families. It takes
                  the place of a workbook's sheet, as the next two do.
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
              threads:
                description: |-
                  Threads defaults to the cores available. A MILP's threads share their solutions, and either race or, under a
                  policy, divide one search tree. With one thread a solve is repeatable.
                format: int32
                maximum: 1024
                minimum: 1
                type: integer
              timeLimit:
                description: TimeLimit is wall-clock time for one attempt.
                maxLength: 51
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,3}$
                type: string
              timeZone:
                description: TimeZone is that of the tables' dates and shifts, such
                  as Europe/Berlin. By default the clocks never change.
                type: string
              warmStart:
                description: WarmStart is an earlier solution or schedule.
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
            required:
            - model
            type: object
            x-kubernetes-validations:
            - message: set policy or policyRef, not both
              rule: '!(has(self.policy) && has(self.policyRef))'
            - message: 'a solve cannot use a GPU: remove the request, or set gpu.need
                to preferred, which reserves none'
              rule: (!has(self.gpu) || (has(self.gpu.need) && self.gpu.need == 'preferred'))
                && !(has(self.pod) && has(self.pod.resources) && has(self.pod.resources.limits)
                && self.pod.resources.limits.exists(name, name.startsWith('nvidia.com/')))
            - message: ask for GPUs in gpu or in pod.resources, not both
              rule: '!has(self.gpu) || !(has(self.pod) && has(self.pod.resources)
                && has(self.pod.resources.limits) && self.pod.resources.limits.exists(name,
                name.startsWith(''nvidia.com/'')))'
          status:
            default:
              observedGeneration: -1
            description: SolveJobStatus is the state of a solve.
            properties:
              appliedPolicy:
                description: AppliedPolicy is set if a MILP was solved with a policy.
                properties:
                  name:
                    description: Name is that of the policy's file, and SHA256 its
                      digest.
                    type: string
                  parts:
                    description: Parts lists those that took effect. The notes say
                      why any other did not.
                    items:
                      type: string
                    type: array
                  sha256:
                    type: string
                required:
                - name
                - sha256
                type: object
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
              bound:
                type: number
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
              conflict:
                description: |-
                  Conflict names what cannot hold together in an infeasible model: rows and bounds, or a job shop's deadlines and
                  fixed starts. It has the first 100.
                items:
                  type: string
                type: array
              engine:
                description: Engine is the one that ran.
                enum:
                - auto
                - scip
                - highs
                - jobshop
                type: string
              exact:
                description: Exact says that the result and the bound were proved
                  in rational arithmetic.
                type: boolean
              folder:
                description: Folder is the resource's own folder in its store, on
                  a cluster. It holds the work and the results of every run.
                type: string
              gap:
                description: Gap is |objective - bound| / min(|objective|, |bound|).
                type: number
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
              history:
                description: History lists the last successful results, newest first,
                  without their files.
                items:
                  description: GoodSolve is a successful result of a SolveJob.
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
                    objective:
                      type: number
                    policy:
                      description: Policy is the start of the SHA-256 of the policy
                        that the run took from its policyRef.
                      type: string
                    result:
                      type: string
                    runHash:
                      type: string
                    seconds:
                      type: number
                    slowdown:
                      type: number
                    time:
                      description: Time is when the result was first reported.
                      format: date-time
                      type: string
                    uri:
                      description: URI is the folder that holds them.
                      type: string
                  required:
                  - runHash
                  - time
                  type: object
                maxItems: 10
                type: array
              incumbentConfigMap:
                description: IncumbentConfigMap is set when there is no store. Once
                  a pod has been stopped, it holds the best solution so far.
                type: string
              inputDigest:
                description: InputDigest is the SHA-256 of the inputs that the result
                  answers.
                type: string
              lastGood:
                description: LastGood is the last successful result. A run that fails
                  leaves it in place.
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
                  objective:
                    type: number
                  policy:
                    description: Policy is the start of the SHA-256 of the policy
                      that the run took from its policyRef.
                    type: string
                  result:
                    type: string
                  runHash:
                    type: string
                  seconds:
                    type: number
                  slowdown:
                    type: number
                  time:
                    description: Time is when the result was first reported.
                    format: date-time
                    type: string
                  uri:
                    description: URI is the folder that holds them.
                    type: string
                required:
                - runHash
                - time
                type: object
              lateJobs:
                description: LateJobs counts the jobs that end after they are due.
                type: integer
              makespan:
                description: Makespan is the time from the start of the plan to the
                  end of its last operation.
                type: number
              model:
                description: Model says what was read, for a MILP.
                properties:
                  columns:
                    description: Columns counts the variables.
                    format: int64
                    type: integer
                  integers:
                    description: Integers counts the columns that take whole numbers.
                    format: int64
                    type: integer
                  nonzeros:
                    description: Nonzeros counts the rows' coefficients.
                    format: int64
                    type: integer
                  rows:
                    description: Rows counts the constraints.
                    format: int64
                    type: integer
                  sense:
                    description: Sense is minimize or maximize.
                    type: string
                required:
                - columns
                - integers
                - nonzeros
                - rows
                - sense
                type: object
              models:
                description: Models is set for a folder. The figures above are then
                  those of its only model, if it has just one.
                properties:
                  failed:
                    description: Failed counts the models that cannot be read, or
                      that stopped with no usable solution.
                    format: int32
                    type: integer
                  failures:
                    description: Failures are the first few of those by name. The
                      summary table has them all.
                    items:
                      description: ModelFailure is a model of a folder that has no
                        answer.
                      properties:
                        exitCode:
                          description: ExitCode is what a solve of this model alone
                            would have given.
                          format: int32
                          type: integer
                        message:
                          type: string
                        name:
                          type: string
                      required:
                      - exitCode
                      - message
                      - name
                      type: object
                    maxItems: 5
                    type: array
                  solved:
                    description: Solved counts the models that this run answered.
                    format: int32
                    type: integer
                  total:
                    format: int32
                    type: integer
                  unchanged:
                    description: Unchanged counts the models that an earlier run answered.
                    format: int32
                    type: integer
                required:
                - failed
                - solved
                - total
                - unchanged
                type: object
              moved:
                description: Moved counts the operations whose machine or start differs
                  from the warmStart's. It is set if now is too.
                type: integer
              nextCheckTime:
                description: NextCheckTime is when the schedule next looks at the
                  data.
                format: date-time
                type: string
              nodes:
                format: int64
                type: integer
              notes:
                description: Notes say what the figures do not, such as that a policy
                  went unused.
                items:
                  type: string
                type: array
              objective:
                type: number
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
              policyDecisions:
                description: PolicyDecisions counts the branchings that the policy's
                  network chose.
                format: int64
                type: integer
              result:
                description: |-
                  Result is Optimal, GapLimit, TimeLimit, NodeLimit, MemoryLimit, Interrupted, Infeasible,
                  Unbounded, InfeasibleOrUnbounded or NumericalFailure.
                type: string
              runHash:
                description: 'RunHash identifies the run: it covers what affects the
                  result, and runID.'
                type: string
              seconds:
                type: number
              slowdown:
                description: |-
                  Slowdown is the solve's time over that which the policy's training measured on unseen instances.
                  For a folder it is the geometric mean over the models that this run solved.
                type: number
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
              unit:
                description: Unit is that of the makespan and of lateness, if the
                  table names one.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
