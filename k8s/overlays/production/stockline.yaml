# Run `make k8s` after changing the channels.
channels:
  # The connector workload serves a channel that names its marketplace. Its secrets go in the Secret stockline-connector.
  # web: { connector: { marketplace: shopify, url: "https://example.myshopify.com" } }
  web: {}
  amazon: {}
  ebay: {}
