# The volume is a cache of what is in Kafka. Keeping it spares a restarted pod the restore.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: stockline
spec:
  serviceName: stockline
  podManagementPolicy: Parallel
  # A new pod is ready once it has warmed up. This lets its partitions move to it before a rollout stops the next pod.
  minReadySeconds: 5
  persistentVolumeClaimRetentionPolicy: { whenScaled: Delete, whenDeleted: Retain }
  template:
    spec:
      containers:
        - name: stockline
          env:
            - { name: STOCKLINE_DATA_DIR, value: /data }
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 5Gi }
