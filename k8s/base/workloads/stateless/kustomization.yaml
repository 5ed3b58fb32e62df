resources:
  - deployment.yaml
components:
  - ../server
