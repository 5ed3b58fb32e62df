resources: [../../workloads/stateless]
transformers: [../../workloads/own-secret]
nameSuffix: -increments
labels:
  - pairs: { app.kubernetes.io/component: increments }
    includeSelectors: true
