# Needs the Prometheus Operator.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - service-monitor.yaml
  - alerts.yaml
patches:
  # kube-prometheus-stack reads only the monitors and rules that are labelled with the name of its Helm release.
  - target: { kind: ServiceMonitor|PrometheusRule }
    patch: |
      - { op: add, path: /metadata/labels/release, value: kube-prometheus-stack }
