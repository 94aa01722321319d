---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: trainjobs.espalier.dev
spec:
  group: espalier.dev
  names:
    categories:
    - espalier
    kind: TrainJob
    listKind: TrainJobList
    plural: trainjobs
    shortNames:
    - etrain
    singular: trainjob
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.stage
      name: Stage
      type: string
    - jsonPath: .status.accuracy
      name: Accuracy
      type: number
    - jsonPath: .status.speedUp
      name: Speed-up
      type: number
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
        description: TrainJob learns a solving policy from instances, or a design
          recommender from simulation results.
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
            description: TrainJobSpec describes a training.
            properties:
              branching:
                description: Branching learns a solving policy.
                properties:
                  engine:
                    description: |-
                      Engine is the one that the solves that use the policy will name. With auto, the default, training chooses,
                      and learns nothing for MILPs that are job shops.
                    enum:
                    - auto
                    - scip
                    - highs
                    type: string
                  gapLimit:
                    description: GapLimit is the gap at which the solves that use
                      the policy will stop.
                    minimum: 0
                    type: number
                    x-kubernetes-validations:
                    - message: 'a gap is a fraction below 1: write 0.05 for 5%'
                      rule: self < 1.0
                  instances:
                    description: 'Instances are models of one family: a folder, a
                      ConfigMap or a generator.'
                    properties:
                      configMap:
                        description: ConfigMap names a ConfigMap in the resource's
                          namespace.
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
                  method:
                    description: |-
                      Method auto, the default, keeps only what proves faster on unseen instances, and no-network does so
                      without a branching network. Method paper trains the published network under the published
                      solver settings, and always keeps it.
                    enum:
                    - auto
                    - no-network
                    - paper
                    type: string
                  networkLevels:
                    description: |-
                      NetworkLevels confines the network to that many levels at the top of the search tree, and leaves
                      the rest to SCIP's rule. The default is all levels.
                    format: int32
                    minimum: 1
                    type: integer
                required:
                - instances
                type: object
              budget:
                description: Budget is the wall-clock time for the whole training,
                  over all attempts. The default is 20m.
                maxLength: 51
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,3}$
                type: string
              deadline:
                description: Deadline fails a run that takes longer. It counts waiting
                  and retries, but not time suspended.
                maxLength: 51
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,3}$
                type: string
              device:
                description: Device is where the network is fitted. The default, auto,
                  is the CPU in this version. On a cluster, cuda needs gpu too.
                enum:
                - auto
                - cpu
                - cuda
                type: string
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
                description: Pods share the solves of a policy's training. The default
                  is 1. A local run ignores it.
                format: int32
                maximum: 1024
                minimum: 1
                type: integer
              recommender:
                description: Recommender learns which catalogue row suits a setting
                  of the variables, for an OptimizeRun to name.
                properties:
                  builtin:
                    description: Builtin supplies the catalogue and the variables
                      of that built-in, where they are not given.
                    enum:
                    - psig20
                    - psig40
                    - normcon40
                    - tether-net
                    type: string
                  catalog:
                    description: Catalog is a CSV file with a row for each valid combination
                      of parts. A column called id names the rows.
                    properties:
                      configMap:
                        description: ConfigMap names a ConfigMap in the resource's
                          namespace.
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
                  catalogs:
                    description: |-
                      Catalogs are CSV files, and a design takes one row from each. A column name that several share
                      becomes name.column.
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
                    maxItems: 64
                    type: array
                  constraints:
                    description: Constraints are limits on the evaluator's metrics.
                      They hold beside the answers' own constraints.
                    items:
                      description: MetricLimit keeps a metric within one bound or
                        two. Equal bounds make it an equality.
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
                  cycleWeight:
                    description: CycleWeight multiplies the mean squared curl in the
                      loss. The default is 0.003.
                    maximum: 1000
                    minimum: 0
                    type: number
                  direction:
                    description: Direction is that of the answers' own objective,
                      and is minimize by default.
                    enum:
                    - minimize
                    - maximize
                    type: string
                  epochs:
                    description: Epochs is the number of passes over the training
                      contexts.
                    format: int32
                    maximum: 100000
                    minimum: 1
                    type: integer
                  equalityTolerance:
                    description: EqualityTolerance is how far from 0 an equality may
                      be. The default is 0.0001.
                    exclusiveMinimum: true
                    minimum: 0
                    type: number
                  evaluations:
                    description: Evaluations is a table, or a folder of them, such
                      as a SimulationBatch's result or an OptimizeRun's export.
                    properties:
                      configMap:
                        description: ConfigMap names a ConfigMap in the resource's
                          namespace.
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
                  loss:
                    description: |-
                      Loss edge is the squared error of each flow, and sign, the default, adds a loss on its sign. With
                      node, the network learns a score for each row instead.
                    enum:
                    - sign
                    - edge
                    - node
                    type: string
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
                  rules:
                    description: Rules are conditions on the inputs, in CEL, such
                      as "width <= 2 * height". A design that breaks one is never
                      evaluated.
                    items:
                      maxLength: 4096
                      type: string
                    maxItems: 100
                    type: array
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
                          description: Step allows only min and the values a whole
                            number of steps above it.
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
                required:
                - evaluations
                type: object
                x-kubernetes-validations:
                - message: set builtin, catalog or catalogs
                  rule: has(self.builtin) || has(self.catalog) || has(self.catalogs)
                - message: a recommender learns a single objective
                  rule: '!has(self.objectives) || size(self.objectives) < 2'
                - message: with objectives, set direction in each of them
                  rule: '!(has(self.direction) && has(self.objectives))'
                - message: set catalog or catalogs, not both
                  rule: '!(has(self.catalog) && has(self.catalogs))'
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
              schedule:
                description: |-
                  Schedule says when to look at the data again, and to retrain if it has changed. It is a cron line
                  in UTC, such as "0 3 * * 1", "CRON_TZ=Europe/Oslo 0 3 * * 1", "@daily" or "@every 6h".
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
              shareWith:
                description: ShareWith lists the other namespaces whose runs may use
                  this TrainJob's policies. "*" stands for all.
                items:
                  pattern: ^(\*|[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)$
                  type: string
                maxItems: 256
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
              threads:
                description: Threads defaults to the cores available.
                format: int32
                maximum: 1024
                minimum: 1
                type: integer
            type: object
            x-kubernetes-validations:
            - message: set exactly one of branching and recommender
              rule: has(self.branching) != has(self.recommender)
            - message: ask for a training's GPU with gpu, so that only the pod that
                fits the network gets one
              rule: '!(has(self.pod) && has(self.pod.resources) && has(self.pod.resources.limits)
                && self.pod.resources.limits.exists(name, name.startsWith(''nvidia.com/'')))'
            - message: 'only device cuda trains on a GPU, and it cannot do without:
                set device to cuda and leave gpu.need required, or remove gpu'
              rule: '!has(self.gpu) || (has(self.gpu.need) && self.gpu.need == ''preferred'')
                != (has(self.device) && self.device == ''cuda'')'
            - message: 'a recommender trains in one pod: remove pods'
              rule: '!has(self.recommender) || !has(self.pods) || self.pods == 1'
            - message: ask for GPUs in gpu or in pod.resources, not both
              rule: '!has(self.gpu) || !(has(self.pod) && has(self.pod.resources)
                && has(self.pod.resources.limits) && self.pod.resources.limits.exists(name,
                name.startsWith(''nvidia.com/'')))'
          status:
            default:
              observedGeneration: -1
            description: TrainJobStatus is the state of a training.
            properties:
              accuracy:
                description: Accuracy is the share of held-out cases in which the
                  network's first choice is right.
                type: number
              accuracyAt:
                additionalProperties:
                  type: number
                description: AccuracyAt gives, for 1, 3, 5 and 10, the share in which
                  one of that many first choices is right.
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
              curl:
                description: Curl is the share of a recommender's flows that runs
                  in cycles. Its Accuracy is over pairs of rows.
                type: number
              device:
                description: 'Device is where the network was fitted: cpu, or cuda
                  and the card''s name.'
                type: string
              epochs:
                format: int32
                type: integer
              folder:
                description: Folder is the resource's own folder in its store, on
                  a cluster. It holds the work and the results of every run.
                type: string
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
                description: History lists the last policies that were in service,
                  newest first. A policyRef can pin any of them.
                items:
                  description: TrainedPolicy is one entry of a TrainJob's history.
                  properties:
                    configMap:
                      description: ConfigMap holds the file when there is no store.
                      type: string
                    namespace:
                      description: Namespace is that of the ConfigMap, if it is not
                        the resource's own.
                      type: string
                    runHash:
                      description: RunHash is the last run that gave this policy.
                      type: string
                    sha256:
                      type: string
                    since:
                      description: Since is when the policy entered service.
                      format: date-time
                      type: string
                    speedUp:
                      type: number
                    uri:
                      description: URI is the policy file.
                      type: string
                  required:
                  - runHash
                  - sha256
                  - since
                  type: object
                type: array
              inputDigest:
                description: InputDigest is the SHA-256 of the inputs that the result
                  answers.
                type: string
              lastGood:
                description: LastGood is the policy in service. A retraining that
                  fails leaves it in place.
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
              nextCheckTime:
                description: NextCheckTime is when the schedule next looks at the
                  data.
                format: date-time
                type: string
              notes:
                description: Notes say what the figures do not, such as that a policy
                  went unused.
                items:
                  type: string
                type: array
              observedGeneration:
                format: int64
                type: integer
              parts:
                description: Parts lists what the policy holds. A finished training
                  with none gave SCIP's defaults.
                items:
                  type: string
                type: array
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
              runHash:
                description: 'RunHash identifies the run: it covers what affects the
                  result, and runID.'
                type: string
              samples:
                format: int64
                type: integer
              seconds:
                type: number
              speedUp:
                description: SpeedUp is the time of SCIP's default over the policy's,
                  on unseen instances.
                type: number
              speedUpInterval:
                description: SpeedUpInterval is the 95% confidence interval of SpeedUp.
                items:
                  type: number
                maxItems: 2
                type: array
              stage:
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
