apiVersion: apps/v1
kind: Deployment
metadata:
  name: stockline
spec:
  template:
    spec:
      containers:
        - name: stockline
          env:
            - { name: STOCKLINE_DATA_DIR, value: /tmp/stockline }
