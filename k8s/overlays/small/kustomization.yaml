# One replica of each service, on one broker with no TLS and no registry.
namespace: stockline
resources:
  - ../../base
  - topics.yaml
components:
  - ../../components/monitoring
  - ../../components/strimzi
images:
  - { name: stockline, newName: registry.example.com/stockline, newTag: 0.3.0 }
configMapGenerator:
  - { name: stockline-environment, envs: [stockline.env] }
  - { name: stockline-settings, files: [stockline.yaml] }
