resources: [../../workloads/stateful]
transformers: [../../workloads/own-secret]
nameSuffix: -orders
labels:
  - pairs: { app.kubernetes.io/component: orders }
    includeSelectors: true
