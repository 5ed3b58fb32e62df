# An overlay supplies two ConfigMaps: stockline-environment, and stockline-settings with stockline.yaml in it.
resources:
  - apply
  - services/snapshots
  - services/increments
  - services/skus
  - services/ledger
  - services/changelog
  - services/orders
  - services/channels
  - services/connector
  - services/auctions
  - services/mailer
  - services/search
  - services/gateway
  - network-policies.yaml
labels:
  - pairs: { app.kubernetes.io/name: stockline }
    includeSelectors: true
