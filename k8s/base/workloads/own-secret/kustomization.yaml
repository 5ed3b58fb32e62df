resources:
  - name-after-workload.yaml
