# Written by `make k8s`. Do not edit.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: stockline-snapshots
  labels:
    app.kubernetes.io/name: stockline
spec:
  scaleTargetRef:
    kind: StatefulSet
    name: stockline-snapshots
  minReplicaCount: 2
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 1800
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-snapshots
        topic: stock.snapshots
        lagThreshold: "50000"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-snapshots
        topic: stock.snapshot-ends
        lagThreshold: "50000"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-snapshots
        topic: snapshots.inbox
        lagThreshold: "500"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: stockline-increments
  labels:
    app.kubernetes.io/name: stockline
spec:
  scaleTargetRef:
    kind: Deployment
    name: stockline-increments
  minReplicaCount: 2
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 1800
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-increments
        topic: stock.increments
        lagThreshold: "50000"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-increments
        topic: stock.deliveries
        lagThreshold: "50000"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: stockline-skus
  labels:
    app.kubernetes.io/name: stockline
spec:
  scaleTargetRef:
    kind: StatefulSet
    name: stockline-skus
  minReplicaCount: 2
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 1800
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-skus
        topic: catalog.skus
        lagThreshold: "50000"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-skus
        topic: skus.live
        lagThreshold: "500"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-skus
        topic: skus.bulk
        lagThreshold: "500"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: stockline-orders
  labels:
    app.kubernetes.io/name: stockline
spec:
  scaleTargetRef:
    kind: StatefulSet
    name: stockline-orders
  minReplicaCount: 2
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 1800
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-orders
        topic: orders.events
        lagThreshold: "50000"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-orders
        topic: orders.inbox
        lagThreshold: "500"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: stockline-channels
  labels:
    app.kubernetes.io/name: stockline
spec:
  scaleTargetRef:
    kind: StatefulSet
    name: stockline-channels
  minReplicaCount: 2
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 1800
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-channels
        topic: channel.acks
        lagThreshold: "50000"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-channels
        topic: channels.inbox
        lagThreshold: "500"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: stockline-ledger
  labels:
    app.kubernetes.io/name: stockline
spec:
  scaleTargetRef:
    kind: StatefulSet
    name: stockline-ledger
  minReplicaCount: 2
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 1800
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-ledger
        topic: ledger.live
        lagThreshold: "500"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
    - type: kafka
      metadata:
        bootstrapServers: kafka-kafka-bootstrap.stockline.svc:9093
        consumerGroup: stockline-ledger
        topic: ledger.bulk
        lagThreshold: "500"
        offsetResetPolicy: earliest
        tls: enable
        sasl: scram_sha512
      authenticationRef:
        name: stockline
