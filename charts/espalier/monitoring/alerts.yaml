# Prometheus rules. The chart puts its own release in the place of job="espalier" and namespace="espalier".
groups:
  - name: espalier
    rules:
      - alert: EspalierHasNoLeader
        expr: absent(espalier_leader{job="espalier", namespace="espalier"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Espalier manager is at work.
          description: Running pods carry on, but no run starts and no status changes. Look at the manager's Deployment.
      - alert: EspalierRunStalled
        expr: sum by (namespace, kind, reason) (espalier_stalled_runs{job="espalier"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.kind }} in {{ $labels.namespace }} is held up: {{ $labels.reason }}."
          description: "kubectl get espalier --namespace {{ $labels.namespace }} --output wide names the cause."
      - alert: EspalierBacklog
        expr: sum by (namespace, kind, reason) (espalier_backlog_runs{job="espalier"}) > 0
        for: 12h
        labels: {severity: info}
        annotations:
          summary: "A {{ $labels.kind }} in {{ $labels.namespace }} has been waiting for room all day: {{ $labels.reason }}."
          description: The queue, the quota or the cluster may be too small for the work, or for one pod of it.
      - alert: EspalierRunFailed
        # A namespace's first failure starts a series, which shows no increase.
        expr: >-
          sum by (namespace, kind) (
          increase(espalier_runs_finished_total{job="espalier", state="Failed"}[15m]) > 0
          or espalier_runs_finished_total{job="espalier", state="Failed"}
          unless espalier_runs_finished_total{job="espalier", state="Failed"} offset 15m)
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.kind }} in {{ $labels.namespace }} has failed."
          description: "kubectl get espalier --namespace {{ $labels.namespace }} --output wide names the cause."
      - alert: EspalierSolvesSlower
        expr: max by (namespace, name) (espalier_solve_slowdown{job="espalier"}) > 1.5
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "SolveJob {{ $labels.name }} in {{ $labels.namespace }} has become slower than its policy promised."
          description: The models may have changed since the training. Retrain on recent ones.
      - alert: EspalierReconcileErrors
        expr: sum by (namespace, controller) (rate(controller_runtime_reconcile_errors_total{job="espalier"}[5m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.controller }} controller keeps failing."
          description: The manager's log has the errors.
      - alert: EspalierLogsUnreadable
        expr: >-
          sum by (namespace) (rate(espalier_log_reads_total{job="espalier", outcome="error"}[10m]))
          / sum by (namespace) (rate(espalier_log_reads_total{job="espalier"}[10m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The manager cannot read most work pods' logs in {{ $labels.namespace }}."
          description: Progress is stale, and a result with no store waits in its pod. Check the path from the API server to the kubelets.
