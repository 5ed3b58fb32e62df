resources: [../../workloads/stateless]
transformers: [../../workloads/own-secret]
nameSuffix: -gateway
labels:
  - pairs: { app.kubernetes.io/component: gateway }
    includeSelectors: true
patches:
  # Callers need one address that spreads them over the ready pods.
  - target: { kind: Service }
    patch: |
      - { op: remove, path: /spec/clusterIP }
