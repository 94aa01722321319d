{{- if and (gt (int .Values.replicas) 1) (not .Values.leaderElection) }}
{{- fail "more than one replica needs leaderElection" }}
{{- end }}
{{- if and .Values.namespaces .Values.namespaceSelector }}
{{- fail "set namespaces or namespaceSelector, not both" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "espalier.metadata" (list . "manager" .Release.Namespace dict) }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if not .Values.leaderElection }}
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels:
      {{- include "espalier.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "espalier.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "espalier.name" . }}-manager
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $setting := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $setting }}
      {{- dict $setting . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "espalier.selector" . | nindent 14 }}
      containers:
        - name: manager
          image: {{ include "espalier.image" (list . .Values.image) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --solver-image=$(SOLVER_IMAGE)
            - --solver-image-pull-policy={{ .Values.solverImage.pullPolicy }}
            {{- with .Values.imagePullSecrets }}
            - --image-pull-secrets={{ join "," . }}
            {{- end }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- with .Values.namespaceSelector }}
            - {{ print "--namespace-selector=" . | quote }}
            {{- end }}
            {{- with .Values.workPods }}
            - {{ toJson . | print "--pod-defaults=" | quote }}
            {{- end }}
            {{- with .Values.store.uri }}
            - {{ print "--default-store=" . | quote }}
            {{- end }}
            {{- with .Values.store.secret }}
            - {{ print "--default-store-secret=" . | quote }}
            {{- end }}
            - --claim-size={{ .Values.store.claimSize }}
            - --read-logs={{ .Values.progress.readLogs }}
            - --progress-budget={{ .Values.progress.budget }}
            - --gpu-agent={{ .Values.gpuAgent.enabled }}
            {{- with .Values.migStrategy }}
            - --mig-strategy={{ . }}
            {{- end }}
            - --leader-elect={{ .Values.leaderElection }}
            - --metrics-address={{ .Values.metrics.enabled | ternary ":8080" "0" }}
            - --log-level={{ .Values.logLevel }}
          env:
            {{- /* As a value of its own, kustomize's image transformer can reach it. */}}
            - name: SOLVER_IMAGE
              value: {{ include "espalier.image" (list . .Values.solverImage) | quote }}
            - name: GOMEMLIMIT
              value: {{ .Values.goMemoryLimit }}
          ports:
            - {name: probes, containerPort: 8081}
            {{- if .Values.metrics.enabled }}
            - {name: metrics, containerPort: 8080}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
