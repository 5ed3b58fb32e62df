resources: [../../workloads/stateless]
transformers: [../../workloads/own-secret]
nameSuffix: -connector
labels:
  - pairs: { app.kubernetes.io/component: connector }
    includeSelectors: true
