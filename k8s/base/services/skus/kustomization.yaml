resources: [../../workloads/stateful]
transformers: [../../workloads/own-secret]
nameSuffix: -skus
labels:
  - pairs: { app.kubernetes.io/component: skus }
    includeSelectors: true
