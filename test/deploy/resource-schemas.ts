import { ScaledObject, TriggerAuthentication } from '@kubernetes-models/keda/keda.sh/v1alpha1';
import { PrometheusRule, ServiceMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1';
import Ajv from 'ajv';
import { Deployment } from 'kubernetes-models/apps/v1/Deployment';
import { StatefulSet } from 'kubernetes-models/apps/v1/StatefulSet';
import { Job } from 'kubernetes-models/batch/v1/Job';
import { NetworkPolicy } from 'kubernetes-models/networking.k8s.io/v1/NetworkPolicy';
import { PodDisruptionBudget } from 'kubernetes-models/policy/v1/PodDisruptionBudget';
import { ConfigMap } from 'kubernetes-models/v1/ConfigMap';
import { Service } from 'kubernetes-models/v1/Service';
import { parse } from 'yaml';
import { run } from './tools';

const MODELS = [
  ...[ConfigMap, Deployment, Job, NetworkPolicy, PodDisruptionBudget, Service, StatefulSet],
  ...[ScaledObject, TriggerAuthentication, PrometheusRule, ServiceMonitor],
];

const validators = new Map<string, (resource: object) => void>(
  MODELS.map((model) => [`${model.apiVersion} ${model.kind}`, (resource) => model.prototype.validate.call(resource)]),
);

const { group, names, versions } = parse(run('infra/local/strimzi/topic-crd', [])).spec;
const ajv = new Ajv({ strict: false, logger: false });
validators.set(`${group}/${versions[0].name} ${names.kind}`, (resource) => {
  if (!ajv.validate(versions[0].schema.openAPIV3Schema, resource)) throw new Error(ajv.errorsText());
});

/** Throws unless the resource fits its published schema, and has no field that the schema lacks. */
export function validate(resource: { apiVersion: string; kind: string }): void {
  const validator = validators.get(`${resource.apiVersion} ${resource.kind}`);
  if (!validator) throw new Error(`there is no schema for ${resource.apiVersion} ${resource.kind}`);

  // The schemas let unknown fields pass, which `kubectl apply` does not. But a validator reads every field that it
  // knows, so in any object that it looked into, a field left unread is unknown.
  const unread = new Map<string, Set<string>>();
  const watch = <T>(value: T, path: string): T => {
    if (typeof value !== 'object' || value === null) return value;
    return new Proxy(value, {
      get(target, key) {
        if (!unread.has(path)) unread.set(path, new Set(Array.isArray(target) ? [] : Object.keys(target)));
        unread.get(path)?.delete(String(key));
        return watch(Reflect.get(target, key), `${path}.${String(key)}`);
      },
    });
  };
  validator(watch(resource, resource.kind));
  const unknown = [...unread].flatMap(([path, keys]) => [...keys].map((key) => `${path}.${key}`));
  if (unknown.length > 0) throw new Error(`unknown fields: ${unknown.join(', ')}`);
}
