# Run `make k8s` after changing the channels.
channels:
  web: {}
  amazon: {}
  ebay: {}
