# Whatever these do not allow is denied, in both directions. Kafka, the registry and the outside world are allowed by
# port, because their addresses differ from one cluster to the next.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stockline
spec:
  podSelector: &stockline
    matchLabels: { app.kubernetes.io/name: stockline }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: *stockline
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: 7410 }]
  egress:
    - to:
        - podSelector: *stockline
      ports: [{ port: 7410 }]
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
        - { port: 9092, endPort: 9094 } # Kafka
        - { port: 8081 } # The schema registry
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stockline-gateway
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: stockline, app.kubernetes.io/component: gateway }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { stockline/gateway: allowed }
      ports: [{ port: 7410 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stockline-connector
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: stockline, app.kubernetes.io/component: connector }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 443 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stockline-mailer
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: stockline, app.kubernetes.io/component: mailer }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 465 }, { port: 587 }]
