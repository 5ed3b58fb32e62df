resources: [../../workloads/stateful]
transformers: [../../workloads/own-secret]
nameSuffix: -snapshots
labels:
  - pairs: { app.kubernetes.io/component: snapshots }
    includeSelectors: true
