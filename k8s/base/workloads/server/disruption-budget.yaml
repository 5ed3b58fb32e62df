apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: stockline
spec:
  # With `minAvailable`, a service of one replica would block every node drain.
  maxUnavailable: 1
  # Otherwise a pod that is not ready, such as one with a halted partition, would block the drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {}
