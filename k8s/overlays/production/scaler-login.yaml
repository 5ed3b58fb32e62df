# KEDA logs in to Kafka to read the lag.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: stockline
  labels: { app.kubernetes.io/name: stockline }
spec:
  secretTargetRef:
    - { parameter: username, name: stockline, key: KAFKA_SASL_USERNAME }
    - { parameter: password, name: stockline, key: KAFKA_SASL_PASSWORD }
    - { parameter: ca, name: kafka-cluster-ca-cert, key: ca.crt }
