resources: [../../workloads/stateful]
transformers: [../../workloads/own-secret]
nameSuffix: -ledger
labels:
  - pairs: { app.kubernetes.io/component: ledger }
    includeSelectors: true
