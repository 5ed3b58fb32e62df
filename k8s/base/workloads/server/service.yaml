# Replicas find each other through their consumer group, so this address is for Prometheus and for people.
apiVersion: v1
kind: Service
metadata:
  name: stockline
spec:
  clusterIP: None
  ports:
    - { name: http, port: 7410, targetPort: http }
