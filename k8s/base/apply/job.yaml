# Only this pod sees stockline.yaml. The services get their settings from the log.
apiVersion: batch/v1
kind: Job
metadata:
  name: stockline-apply
spec:
  # A Job cannot be changed, so it must be gone before the next release brings another.
  ttlSecondsAfterFinished: 120
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: stockline
          args: [apply]
          env:
            - { name: STOCKLINE_CONFIG, value: /etc/stockline/stockline.yaml }
            - { name: STOCKLINE_DATA_DIR, value: /tmp/stockline }
          volumeMounts:
            - { name: settings, mountPath: /etc/stockline, readOnly: true }
      volumes:
        - name: settings
          configMap: { name: stockline-settings }
