resources:
  - stateful-set.yaml
components:
  - ../server
