import { join } from 'node:path';
import { Registry } from 'prom-client';
import { parseAllDocuments } from 'yaml';
import { Meters } from '../../runtime/hosting/meters';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { freePorts } from '../support/free-ports';
import { DASHBOARD_QUERIES, RULES, read } from './monitoring';
import { ROOT, runTool } from './tools';

// No cluster is needed to run what the manifests ask for: each container's arguments and variables become a process.
const OVERLAY = join(ROOT, 'k8s/overlays/small');
const SECRET = {
  STOCKLINE_PEER_TOKEN: 'p'.repeat(32),
  STOCKLINE_READ_TOKEN: 'r'.repeat(32),
  STOCKLINE_WRITE_TOKEN: 'w'.repeat(32),
};
const TARGET_LABELS = ['namespace', 'job', 'instance'];

let deployment;
let pods;
let scrapes;

/** Does the kubelet's part, with the pod's address on loopback and its volumes in the deployment's folder. */
function startPod({ metadata, spec }, port) {
  const [container] = spec.containers;
  const fields = { 'status.podIP': '127.0.0.1' };
  for (const [name, value] of Object.entries(metadata.labels)) fields[`metadata.labels['${name}']`] = value;
  const variables = {};
  const expand = (text) => text.replace(/\$\((\w+)\)/g, (reference, name) => variables[name] ?? reference);
  for (const { name, value, valueFrom } of container.env) {
    variables[name] = (valueFrom ? fields[valueFrom.fieldRef.fieldPath] : expand(value))
      .replace('0.0.0.0', '127.0.0.1')
      .replace(`:${container.ports[0].containerPort}`, `:${port}`)
      .replace(/^\//, `${deployment.folder}/${port}/`);
  }
  const [verb, ...args] = container.args.map(expand);
  expect(verb).toBe('run');
  return { container, process: deployment.spawn(args, variables) };
}

const scrape = () => Promise.all(pods.map(async ({ process }) => (await fetch(`${process.url}/metrics`)).text()));

beforeAll(async () => {
  const variables = { ...SECRET, STOCKLINE_CONFIG: join(OVERLAY, 'stockline.yaml') };
  deployment = await Deployment.create({ log: 'kafka', partitions: 1, variables });
  expect(await deployment.cli(['apply'])).toMatchObject({ code: 0 });
  const workloads = parseAllDocuments(runTool('kustomize', 'build', OVERLAY))
    .map((document) => document.toJS())
    .filter(({ kind }) => kind === 'Deployment' || kind === 'StatefulSet');
  const ports = await freePorts(workloads.length);
  pods = workloads.map(({ spec }, index) => startPod(spec.template, ports[index]));
  await Promise.all(pods.map(({ process }) => process.ready(100_000)));
  scrapes = await scrape();
});

afterAll(() => deployment?.close());

test('every probe passes', async () => {
  for (const { container, process } of pods) {
    for (const { httpGet } of [container.startupProbe, container.livenessProbe, container.readinessProbe]) {
      await eventually(async () => expect((await fetch(process.url + httpGet.path)).status).toBe(200));
    }
  }
});

test('a count reaches the ledger through the pods, and leaves no lag for an alert to mistake for a stall', async () => {
  const value = { sku: 'MUG', warehouse: 'leeds', quantity: 40, countedAt: new Date().toISOString() };
  await deployment.send([{ topic: 'stock.snapshots', value }]);
  await deployment.settle();
  const { stdout, stderr } = await deployment.cli(['stock', 'MUG', '--json']);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toMatchObject({ onHand: 40 });
  await eventually(async () => {
    const lags = (await scrape()).join('\n').match(/^stockline_lag_records.*/gm);
    expect(lags.filter((line) => !line.endsWith(' 0'))).toEqual([]);
  });
});

function exportedFamilies() {
  return new Map([...scrapes.join('\n').matchAll(/^# TYPE (\w+) (\w+)$/gm)].map(([, name, type]) => [name, type]));
}

/** A metric's labels show in a scrape only once it has a sample, so they are taken from its declaration. */
async function declaredLabels() {
  const registry = new Registry();
  new Meters(registry);
  const own = (await loadServices(SERVICE_NAMES)).flatMap(({ metrics = [], gauges = [] }) => [...metrics, ...gauges]);
  return new Map([...registry.getMetricsAsArray(), ...own].map(({ name, labelNames }) => [name, labelNames]));
}

test('the alerts and the dashboard use only metrics and labels that the services export', async () => {
  const [families, declared] = [exportedFamilies(), await declaredLabels()];
  const faultsOf = (text) => {
    const known = [...TARGET_LABELS];
    const faults = [];
    for (const [name] of text.matchAll(/stockline_\w+/g)) {
      const family = name.replace(/_bucket$/, '');
      if (!families.has(family) || (families.get(family) === 'histogram') !== (family !== name)) faults.push(name);
      known.push(...(declared.get(family) ?? []), ...(family === name ? [] : ['le']));
    }
    const used = text.matchAll(/by \(([^)]*)\)|(\w+)(?:=|!=|=~)"|\$labels\.(\w+)|\{\{(\w+)\}\}/g);
    const labels = [...used].flatMap(([, ...groups]) => groups.find(Boolean).split(', '));
    return [...faults, ...labels.filter((label) => !known.includes(label))];
  };

  const rules = RULES.map(({ expr, annotations }) => `${expr} ${annotations.summary}`);
  const panels = DASHBOARD_QUERIES.map(({ expr, legendFormat }) => `${expr} ${legendFormat}`);
  expect([...rules, ...panels].flatMap(faultsOf)).toEqual([]);
  expect(faultsOf('sum by (sku) (stockline_lag + stockline_ready{pod="a"})')).toEqual(['stockline_lag', 'sku', 'pod']);
});

test('docs/metrics.md lists every metric with its labels, and no others', async () => {
  const declared = await declaredLabels();
  const exported = [...exportedFamilies().keys()]
    .filter((name) => !/^stockline_(process|nodejs)_/.test(name))
    .map((name) => `${name}{${declared.get(name)}}`.replace('{}', ''));
  const listed = [...read('docs/metrics.md').matchAll(/^\| `(stockline_[^`]+)`/gm)].map(([, name]) => name);
  expect(listed.sort()).toEqual(exported.sort());
});
