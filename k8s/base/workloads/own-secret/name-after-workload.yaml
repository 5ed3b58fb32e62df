# Each service may have a Secret of its own name, for credentials that the others must not see.
apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: own-secret
replacements:
  - source: { kind: Service }
    targets:
      - select: { group: apps }
        fieldPaths: [spec.template.spec.containers.0.envFrom.2.secretRef.name]
