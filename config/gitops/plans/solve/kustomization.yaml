apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [solvejob.yaml]
configMapGenerator:
  - name: tonight
    files: [tonight.txt]
# A new file gives the ConfigMap a new name, and so the SolveJob a new generation.
# A health check then cannot take last night's Ready for tonight's.
configurations: [references.yaml]
