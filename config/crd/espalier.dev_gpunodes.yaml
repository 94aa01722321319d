---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: gpunodes.espalier.dev
spec:
  group: espalier.dev
  names:
    kind: GPUNode
    listKind: GPUNodeList
    plural: gpunodes
    singular: gpunode
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.summary
      name: Cards
      type: string
    - jsonPath: .status.problem
      name: Problem
      type: string
    - jsonPath: .status.readAt
      name: Read
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GPUNode holds the GPU agent's readings of the node with the same
          name.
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
          status:
            description: GPUReadings describe one node. A reading that is absent is
              unknown.
            properties:
              cards:
                items:
                  description: GPUCard is one physical card.
                  properties:
                    computeCapability:
                      type: string
                    fault:
                      type: string
                    freeMiB:
                      format: int64
                      type: integer
                    health:
                      description: GPUHealth is absent for a card that supports none
                        of the checks.
                      enum:
                      - Healthy
                      - Unhealthy
                      - Lost
                      type: string
                    memoryMiB:
                      format: int64
                      type: integer
                    mig:
                      description: MIG says that the card is divided, and is offered
                        only as its slices.
                      type: boolean
                    model:
                      type: string
                    pods:
                      description: Pods hold the device. Each is written namespace/name.
                      items:
                        type: string
                      type: array
                    slices:
                      items:
                        description: GPUSlice is one MIG device.
                        properties:
                          freeMiB:
                            format: int64
                            type: integer
                          memoryMiB:
                            format: int64
                            type: integer
                          model:
                            type: string
                          pods:
                            description: Pods hold the device. Each is written namespace/name.
                            items:
                              type: string
                            type: array
                          profile:
                            type: string
                          utilization:
                            description: Utilization is a percentage.
                            format: int32
                            type: integer
                          uuid:
                            type: string
                        type: object
                      maxItems: 64
                      type: array
                    utilization:
                      description: Utilization is a percentage.
                      format: int32
                      type: integer
                    uuid:
                      type: string
                  type: object
                maxItems: 64
                type: array
              labelled:
                description: Labelled says that the node has NVIDIA's feature-discovery
                  labels.
                type: boolean
              migStrategy:
                description: MIGStrategy and Sharing repeat the node's labels nvidia.com/mig.strategy
                  and nvidia.com/gpu.sharing-strategy.
                maxLength: 63
                type: string
              podsKnown:
                description: PodsKnown says that the kubelet told which pods hold
                  which cards.
                type: boolean
              problem:
                description: Problem says why there are no readings, or which cards
                  are faulty.
                maxLength: 8192
                type: string
              readAt:
                format: date-time
                type: string
              sharing:
                maxLength: 63
                type: string
              summary:
                description: Summary is the cards in a line.
                maxLength: 4096
                type: string
            required:
            - readAt
            type: object
        required:
        - status
        type: object
    served: true
    storage: true
    subresources: {}
