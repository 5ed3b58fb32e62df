resources: [../../workloads/stateful]
transformers: [../../workloads/own-secret]
nameSuffix: -search
labels:
  - pairs: { app.kubernetes.io/component: search }
    includeSelectors: true
