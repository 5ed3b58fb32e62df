resources: [job.yaml]
components: [../workloads/pod]
labels:
  - pairs: { app.kubernetes.io/component: apply }
    includeTemplates: true
replacements:
  - source: { kind: Job }
    targets:
      - select: { kind: Job }
        fieldPaths: [spec.template.spec.containers.0.envFrom.2.secretRef.name]
