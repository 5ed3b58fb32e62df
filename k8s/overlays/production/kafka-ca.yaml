# Strimzi keeps the brokers' certificate authority in this Secret.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: stockline
spec:
  template:
    spec:
      containers:
        - name: stockline
          volumeMounts:
            - { name: kafka-ca, mountPath: /etc/kafka, readOnly: true }
      volumes:
        - name: kafka-ca
          secret: { secretName: kafka-cluster-ca-cert }
