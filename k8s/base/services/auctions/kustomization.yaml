resources: [../../workloads/stateful]
transformers: [../../workloads/own-secret]
nameSuffix: -auctions
labels:
  - pairs: { app.kubernetes.io/component: auctions }
    includeSelectors: true
