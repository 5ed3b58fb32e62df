resources: [../../workloads/stateful]
transformers: [../../workloads/own-secret]
nameSuffix: -changelog
labels:
  - pairs: { app.kubernetes.io/component: changelog }
    includeSelectors: true
