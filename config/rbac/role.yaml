---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: espalier-manager
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - events
  - limitranges
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - create
  - get
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - espalier.dev
  resources:
  - optimizeruns
  - solvejobs
  - trainjobs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - espalier.dev
  resources:
  - optimizeruns/status
  - simulationbatches/status
  - solvejobs/status
  - trainjobs/status
  verbs:
  - update
- apiGroups:
  - espalier.dev
  resources:
  - simulationbatches
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
