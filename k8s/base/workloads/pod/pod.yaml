apiVersion: apps/v1
kind: Deployment
metadata:
  name: stockline
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # Service links would add variables named STOCKLINE_* and KAFKA_* to the ones that configure us.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: stockline
          image: stockline
          # A later source overrides an earlier one. ../own-secret gives the last its name.
          envFrom:
            - configMapRef: { name: stockline-environment }
            - secretRef: { name: stockline }
            - secretRef: { name: own-secret, optional: true }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            # There is no CPU limit, because throttling would delay commits and heartbeats.
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 4Gi }
