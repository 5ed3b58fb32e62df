# What every service has, whether or not it keeps state.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components:
  - ../pod
resources:
  - service.yaml
  - disruption-budget.yaml
patches:
  - path: server.yaml
    target: { group: apps }
