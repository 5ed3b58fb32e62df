resources: [../../workloads/stateful]
transformers: [../../workloads/own-secret]
nameSuffix: -channels
labels:
  - pairs: { app.kubernetes.io/component: channels }
    includeSelectors: true
