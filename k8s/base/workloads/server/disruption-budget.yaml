apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: stockline
spec:
  # With `minAvailable`, a service of one replica would block every node drain.
  maxUnavailable: 1
  selector:
    matchLabels: {}
