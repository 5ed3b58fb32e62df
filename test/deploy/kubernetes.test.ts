import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { readDeployment } from '../../k8s/generate/deployment';
import { generatedFiles } from '../../k8s/generate/files';
import { refuseNewPartitionCounts } from '../../k8s/generate/partition-counts';
import { kafkaTopics } from '../../k8s/generate/topics';
import { allTopics } from '../../schemas/topics';
import { SERVICES } from '../../services';
import { validate } from './resource-schemas';
import { ROOT, runTool } from './tools';

const COMPONENT = 'app.kubernetes.io/component';
const OVERLAYS = join(ROOT, 'k8s/overlays');

const built = Object.fromEntries(
  readdirSync(OVERLAYS).map((name) => [
    name,
    parseAllDocuments(runTool('kustomize', 'build', join(OVERLAYS, name))).map((document) => document.toJS()),
  ]),
);
const ofKind = (overlay, ...kinds) => built[overlay].filter(({ kind }) => kinds.includes(kind));
const named = (resources) => resources.map(({ metadata }) => metadata.name).sort();
const selects = (selector, labels) => Object.entries(selector).every(([name, value]) => labels[name] === value);

test('the generated files are current; `make k8s` rewrites them', () => {
  const files = generatedFiles();
  expect(files.size).toBeGreaterThan(0);
  for (const [path, text] of files) expect(readFileSync(path, 'utf8')).toBe(text);
});

describe.each(Object.keys(built))('the %s overlay', (overlay) => {
  const workloads = ofKind(overlay, 'Deployment', 'StatefulSet');

  test('fits the published schemas', () => {
    for (const resource of built[overlay]) expect(() => validate(resource)).not.toThrow();
  });

  test('has a workload for every service', () => {
    const run = workloads.map(({ spec }) => spec.template.metadata.labels[COMPONENT]);
    expect(run.sort()).toEqual(Object.keys(SERVICES).sort());
  });

  test('gives a volume to every service that has a journal', () => {
    const journals = named(ofKind(overlay, 'KafkaTopic')).filter((name) => name.endsWith('.journal'));
    const owners = journals.map((name) => `stockline-${name.replace('.journal', '')}`);
    expect(named(ofKind(overlay, 'StatefulSet'))).toEqual(expect.arrayContaining(['stockline-changelog', ...owners]));
  });

  test('has one Service and one disruption budget for each workload, and monitors the Service', () => {
    const [monitor] = ofKind(overlay, 'ServiceMonitor');
    for (const { metadata, spec } of workloads) {
      const { labels } = spec.template.metadata;
      const services = ofKind(overlay, 'Service').filter((service) => selects(service.spec.selector, labels));
      const budgets = ofKind(overlay, 'PodDisruptionBudget').filter((b) =>
        selects(b.spec.selector.matchLabels, labels),
      );
      expect([named(services), named(budgets)]).toEqual([[metadata.name], [metadata.name]]);
      expect(selects(monitor.spec.selector.matchLabels, services[0].metadata.labels)).toBe(true);
      expect(services[0].spec.ports[0].name).toBe(monitor.spec.endpoints[0].port);
    }
  });

  test('lets a drain evict a pod that is not ready', () => {
    const policies = ofKind(overlay, 'PodDisruptionBudget').map(({ spec }) => spec.unhealthyPodEvictionPolicy);
    expect(new Set(policies)).toEqual(new Set(['AlwaysAllow']));
  });

  test('labels the monitor and the rules for kube-prometheus-stack', () => {
    const releases = ofKind(overlay, 'ServiceMonitor', 'PrometheusRule').map(({ metadata }) => metadata.labels.release);
    expect(releases).toEqual(['kube-prometheus-stack', 'kube-prometheus-stack']);
  });

  test('has a job that never ends in failure, so that only a success is cleared away', () => {
    const [{ spec }] = ofKind(overlay, 'Job');
    expect([spec.backoffLimit, spec.activeDeadlineSeconds]).toEqual([2 ** 31 - 1, undefined]);
  });

  test('runs every pod unprivileged and read-only, with its own Secret and volumes that exist', () => {
    for (const { metadata, spec } of [...workloads, ...ofKind(overlay, 'Job')]) {
      expect(spec.template.spec).toMatchObject({
        securityContext: { runAsNonRoot: true },
        containers: [
          {
            securityContext: { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false },
            envFrom: [
              { configMapRef: { name: named(ofKind(overlay, 'ConfigMap'))[0] } },
              { secretRef: { name: 'stockline' } },
              { secretRef: { name: metadata.name } },
            ],
          },
        ],
      });
      const { volumes, containers } = spec.template.spec;
      const offered = [...volumes.map(({ name }) => name), ...named(spec.volumeClaimTemplates ?? [])];
      expect(containers[0].volumeMounts.map(({ name }) => name).sort()).toEqual(offered.sort());
    }
  });
});

test('KEDA scales the services that a new replica helps at once, and nothing else sets their size', () => {
  const scalers = ofKind('production', 'ScaledObject');
  const scaled = ['channels', 'increments', 'ledger', 'orders', 'skus', 'snapshots'];
  expect(named(scalers)).toEqual(scaled.map((service) => `stockline-${service}`));
  for (const { kind, name } of scalers.map(({ spec }) => spec.scaleTargetRef)) {
    const target = ofKind('production', kind).find(({ metadata }) => metadata.name === name);
    expect(target.spec).not.toHaveProperty('replicas');
  }
});

test('`make k8s` takes a new channel or prefix, and refuses a new partition count', () => {
  const { variables } = readDeployment(join(OVERLAYS, 'small'));
  const textOf = (channels, more = {}) =>
    kafkaTopics({ variables: { ...variables, ...more }, topics: allTopics(channels) })
      .map((topic) => JSON.stringify(topic))
      .join('\n---\n');
  const changeTo = (after) => () => refuseNewPartitionCounts('topics.yaml', textOf(['web']), after);
  expect(changeTo(textOf(['web', 'shop']))).not.toThrow();
  expect(changeTo(textOf(['web'], { STOCKLINE_PARTITIONS: 8, STOCKLINE_PREFIX: 'next.' }))).not.toThrow();
  expect(changeTo(textOf(['web'], { STOCKLINE_PARTITIONS: 8 }))).toThrow('has 4 partitions and cannot change to 8');
});

test('topics whose names Kubernetes refuses get distinct resource names that it accepts', () => {
  const { variables } = readDeployment(join(OVERLAYS, 'small'));
  const topics = allTopics(['eu_web', 'eu-web', '-', '_']);
  const names = named(kafkaTopics({ variables, topics }));
  expect(new Set(names).size).toBe(topics.length);
  for (const label of names.flatMap((name) => name.split('.'))) expect(label).toMatch(/^(?!-)[a-z0-9-]+(?<!-)$/);
});

test.each([
  ['StatefulSet', (spec) => Object.assign(spec.template.spec.containers[0], { livenesProbe: {} }), 'livenesProbe'],
  ['StatefulSet', (spec) => delete spec.selector, 'selector'],
  ['ScaledObject', (spec) => Object.assign(spec, { maxReplicaCount: '12' }), 'maxReplicaCount'],
  ['ServiceMonitor', (spec) => Object.assign(spec.endpoints[0], { intervals: '1s' }), 'intervals'],
  ['KafkaTopic', (spec) => Object.assign(spec, { partitions: 0 }), 'partitions'],
  ['KafkaTopic', (spec) => Object.assign(spec, { replicationFactor: 3 }), 'replicationFactor'],
])('the schemas catch a fault planted in a %s', (kind, plant, field) => {
  const resource = structuredClone(ofKind('production', kind)[0]);
  plant(resource.spec);
  expect(() => validate(resource)).toThrow(field);
});
