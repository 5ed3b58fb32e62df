# Replicas that follow the lag, on three brokers with TLS and SCRAM.
namespace: stockline
resources:
  - ../../base
  - topics.yaml
  - scalers.yaml
  - scaler-login.yaml
components:
  - ../../components/monitoring
  - ../../components/strimzi
images:
  - { name: stockline, newName: registry.example.com/stockline, newTag: 0.3.0 }
configMapGenerator:
  - { name: stockline-environment, envs: [stockline.env] }
  - { name: stockline-settings, files: [stockline.yaml] }
# The rest have no count here, because each release would reset the one that KEDA chose.
replicas:
  - { name: stockline-gateway, count: 2 }
  - { name: stockline-changelog, count: 2 }
  # A second replica of these is a standby.
  - { name: stockline-auctions, count: 2 }
  - { name: stockline-connector, count: 2 }
patches:
  - target: { kind: Deployment|StatefulSet|Job }
    path: kafka-ca.yaml
  - target: { kind: StatefulSet, name: stockline-(ledger|changelog) }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/resources/requests, value: { cpu: "1", memory: 1Gi } }
      - { op: replace, path: /spec/template/spec/containers/0/resources/limits/memory, value: 2Gi }
      - { op: replace, path: /spec/volumeClaimTemplates/0/spec/resources/requests/storage, value: 50Gi }
