# Written by `make k8s`. Do not edit.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: stock.snapshots
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: stock.snapshots
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    message.timestamp.type: LogAppendTime
    retention.ms: "604800000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: stock.snapshot-ends
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: stock.snapshot-ends
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    message.timestamp.type: LogAppendTime
    retention.ms: "604800000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: stock.increments
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: stock.increments
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    message.timestamp.type: LogAppendTime
    retention.ms: "604800000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: stock.deliveries
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: stock.deliveries
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    message.timestamp.type: LogAppendTime
    retention.ms: "604800000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: catalog.skus
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: catalog.skus
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    message.timestamp.type: LogAppendTime
    retention.ms: "604800000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: orders.events
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: orders.events
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    message.timestamp.type: LogAppendTime
    retention.ms: "604800000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: auction.events
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: auction.events
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    message.timestamp.type: LogAppendTime
    retention.ms: "604800000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: channel.acks
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: channel.acks
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    message.timestamp.type: LogAppendTime
    retention.ms: "604800000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: availability.web
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: availability.web
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: compact
    min.compaction.lag.ms: "604800000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: availability.ebay
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: availability.ebay
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: compact
    min.compaction.lag.ms: "604800000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: orders.outcomes
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: orders.outcomes
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    retention.ms: "2592000000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: orders.rejections
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: orders.rejections
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    retention.ms: "34560000000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: auction.settlements
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: auction.settlements
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    retention.ms: "-1"
    retention.bytes: "-1"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: notifications
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: notifications
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    retention.ms: "2592000000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: alerts
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: alerts
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    retention.ms: "34560000000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: ledger.entries
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: ledger.entries
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    retention.ms: "2592000000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: dead-letters
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: dead-letters
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: dead-letters.closed
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: dead-letters.closed
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: actions
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: actions
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: settings
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: settings
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: offsets
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: offsets
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: compact
    segment.bytes: "67108864"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: clock
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: clock
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: compact
    segment.bytes: "67108864"
    message.timestamp.type: LogAppendTime
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: ledger.changes
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: ledger.changes
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: mailer.outbox
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: mailer.outbox
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "2592000000"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: ledger.live
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: ledger.live
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: ledger.bulk
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: ledger.bulk
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: skus.live
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: skus.live
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: skus.bulk
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: skus.bulk
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: snapshots.inbox
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: snapshots.inbox
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: orders.inbox
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: orders.inbox
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: channels.inbox
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: channels.inbox
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: auctions.inbox
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: auctions.inbox
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: mailer.inbox
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: mailer.inbox
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: ledger.journal
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: ledger.journal
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: ledger.owners
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: ledger.owners
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: skus.journal
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: skus.journal
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: skus.owners
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: skus.owners
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: snapshots.journal
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: snapshots.journal
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: snapshots.owners
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: snapshots.owners
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: orders.journal
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: orders.journal
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: orders.owners
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: orders.owners
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: channels.journal
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: channels.journal
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: channels.owners
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: channels.owners
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: auctions.journal
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: auctions.journal
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: auctions.owners
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: auctions.owners
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: mailer.journal
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: mailer.journal
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: mailer.owners
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: mailer.owners
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: ledger.closed
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: ledger.closed
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: orders.closed
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: orders.closed
  partitions: 4
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: delete
    retention.ms: "-1"
    retention.bytes: "-1"
    max.message.bytes: "8388608"
    segment.bytes: "134217728"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: connector.web
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: connector.web
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: compact
    segment.bytes: "67108864"
    segment.ms: "86400000"
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: connector.ebay
  labels:
    app.kubernetes.io/name: stockline
spec:
  topicName: connector.ebay
  partitions: 1
  replicas: 1
  config:
    min.insync.replicas: "1"
    cleanup.policy: compact
    segment.bytes: "67108864"
    segment.ms: "86400000"
