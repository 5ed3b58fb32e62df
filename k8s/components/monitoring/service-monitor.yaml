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
      # A gateway that takes webhooks asks for this. The other services ignore it.
      authorization:
        credentials: { name: stockline-gateway, key: STOCKLINE_READ_TOKEN }
      # The operator adds a `service` label of its own, which would rename ours to `exported_service`.
      honorLabels: true
