# Only this pod sees stockline.yaml. The services get their settings from the log.
apiVersion: batch/v1
kind: Job
metadata:
  name: stockline-apply
spec:
  # A Job cannot be changed, so it must be gone before the next release brings another.
  ttlSecondsAfterFinished: 120
  # That would also delete a Job that has failed, and its logs. So it never gives up, and a fault stays in view.
  backoffLimit: 2147483647
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: stockline
          args: [apply, --wait]
          env:
            - { name: STOCKLINE_CONFIG, value: /etc/stockline/stockline.yaml }
            - { name: STOCKLINE_DATA_DIR, value: /tmp/stockline }
          volumeMounts:
            - { name: settings, mountPath: /etc/stockline, readOnly: true }
      volumes:
        - name: settings
          configMap: { name: stockline-settings }
