apiVersion: apps/v1
kind: Deployment
metadata:
  name: stockline
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {}
      containers:
        - name: stockline
          args: [run, $(SERVICE)]
          env:
            - name: SERVICE
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['app.kubernetes.io/component']" }
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
            - { name: STOCKLINE_HTTP, value: "0.0.0.0:7410" }
            - { name: STOCKLINE_ADVERTISE, value: "$(POD_IP):7410" }
          ports:
            - { name: http, containerPort: 7410 }
          # A long restore fails readiness only, so it is never restarted part of the way through.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
