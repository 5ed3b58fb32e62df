# Each Service becomes a job of its own name, such as stockline-ledger.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: stockline
  labels: { app.kubernetes.io/name: stockline }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: stockline }
  endpoints:
    - port: http
      path: /metrics
      interval: 15s
      # The operator adds a `service` label of its own, which would rename ours to `exported_service`.
      honorLabels: true
