# Needs Strimzi 0.49 or later, with a Kafka resource named `kafka` in this namespace.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: KafkaTopic }
    patch: |
      apiVersion: kafka.strimzi.io/v1
      kind: KafkaTopic
      metadata:
        name: any
        labels:
          strimzi.io/cluster: kafka
        # Strimzi deletes a topic with its resource, so Argo CD and Flux must never prune one.
        annotations:
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
          kustomize.toolkit.fluxcd.io/prune: disabled
