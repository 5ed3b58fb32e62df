resources: [../../workloads/stateful]
transformers: [../../workloads/own-secret]
nameSuffix: -mailer
labels:
  - pairs: { app.kubernetes.io/component: mailer }
    includeSelectors: true
