import { setTimeout as sleep } from 'node:timers/promises';
import { readStatus } from '../../client/admin/status';
import { sum } from '../../domain/sum';
import { Auditor } from '../audit/auditor';
import type { Outside } from '../audit/checks/outside';
import type { Finding } from '../audit/findings';
import { readLive } from '../audit/live';
import { Random } from '../audit/random';
import { settingsWith, Traffic } from '../audit/traffic/traffic';
import { type Cluster, startCluster } from '../support/brokers';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { freePorts } from '../support/free-ports';
import { CuttingProxy } from './cutting-proxy';
import { Havoc } from './havoc';
import { readWithKcat } from './kcat';
import { startMarketplace } from './marketplace';

const SETTINGS = settingsWith({ minUnits: 1 });
const BATCH_EVENTS = 500;
const EVENTS_PER_SKU = 50;
/** By then the last of the traffic's short holds and lots has fallen due. */
const LAST_DEADLINE_MS = 2000;
const TIMEOUT_MS = 180_000;
const PROGRESS_MS = 10_000;

export type Plan = { events: number; faults: number; seconds: number; seed: number; say?(line: string): void };
export type Verdict = { findings: Finding[]; events: number; faults: Record<string, number>; repliesCut: number };

/** Sends traffic to a deployment on three brokers of its own while it breaks them, and then audits the topics. */
export async function runChaos(plan: Plan): Promise<Verdict> {
  const advertisedPorts = await freePorts(3);
  const proxies = await Promise.all(advertisedPorts.map((port) => new CuttingProxy().listen(port)));
  const marketplace = await startMarketplace();
  let cluster: Cluster | undefined;
  let deployment: Deployment | undefined;
  try {
    cluster = await startCluster({ brokers: 3, advertisedPorts });
    for (const [index, { clientPort }] of cluster.brokers.entries()) proxies[index].target = clientPort;
    // With no registry the output is JSON. A cache this small makes rows reach SQLite, so a wiped disk loses something.
    const variables = {
      KAFKA_BOOTSTRAP_SERVERS: cluster.bootstrap,
      SCHEMA_REGISTRY_URL: '',
      STOCKLINE_REPLICATION: '3',
      STOCKLINE_CACHE_MB: '2',
      ...marketplace.variables,
    };
    const create = () => Deployment.create({ log: 'kafka', settings: SETTINGS, partitions: 4, variables });
    deployment = await eventually(create);
    return await runOn(deployment, cluster, proxies, marketplace.outside, plan);
  } finally {
    await deployment?.close();
    await cluster?.close();
    await marketplace.close();
    for (const proxy of proxies) proxy.close();
  }
}

async function runOn(
  deployment: Deployment,
  cluster: Cluster,
  proxies: CuttingProxy[],
  outside: Outside,
  plan: Plan,
): Promise<Verdict> {
  const { say = () => {} } = plan;
  const havoc = new Havoc(deployment, cluster, proxies, new Random(~plan.seed), say);
  const auditor = new Auditor();
  try {
    await havoc.ready();
    say('the deployment is ready');
    const [events] = await Promise.all([
      produce(deployment, auditor, plan).finally(() => say('the input has been sent')),
      havoc.wreak(plan.faults, (plan.seconds * 1000) / plan.faults),
    ]);
    say('every fault has healed');
    if (havoc.findings.length === 0) {
      const progress = setInterval(() => describeLag(deployment).then(say, () => {}), PROGRESS_MS);
      await drain(deployment, havoc).finally(() => clearInterval(progress));
      say('everything has drained');
      havoc.findings.push(...(await audit(deployment, cluster, auditor, outside)));
    }
    const repliesCut = sum(proxies, ({ cuts }) => cuts);
    return { findings: havoc.findings, events, faults: havoc.tally, repliesCut };
  } finally {
    havoc.dismiss();
  }
}

/** Spreads the events over the run. Like any careful producer, it sends a batch again until it is acknowledged. */
async function produce(deployment: Deployment, auditor: Auditor, { events, seconds, seed }: Plan): Promise<number> {
  const traffic = new Traffic(new Random(seed), Math.ceil(events / EVENTS_PER_SKU), SETTINGS);
  const started = performance.now();
  const dueBy = () => Math.min(1, (performance.now() - started) / 1000 / seconds) * events;
  let sent = 0;
  while (sent < events) {
    while (dueBy() <= sent) await sleep(20);
    // After an outage the batches are larger, to catch up.
    const batch = traffic.next(Math.min(Math.max(BATCH_EVENTS, dueBy() - sent), 6 * BATCH_EVENTS), Date.now());
    for (const orders of [false, true]) {
      const part = batch.filter(({ topic }) => (topic === 'orders.events') === orders);
      await eventually(() => deployment.send(part), TIMEOUT_MS);
    }
    for (const event of batch) auditor.expected.add(event);
    sent += batch.length;
  }
  return sent;
}

/**
 * On a small machine the traffic outruns the services, and the connector is not ready until the orders have been read.
 * So it waits for as long as the backlog shrinks.
 */
async function drain(deployment: Deployment, havoc: Havoc): Promise<void> {
  await sleep(LAST_DEADLINE_MS);
  for (let before = Infinity; ; ) {
    try {
      await havoc.ready();
      return await deployment.settle(TIMEOUT_MS);
    } catch (error) {
      const left = sum(await readStatus(deployment.connection), ({ lag }) => lag);
      if (left >= before) throw error;
      before = left;
    }
  }
}

async function describeLag({ connection }: Deployment): Promise<string> {
  const unfinished = (await readStatus(connection)).filter(
    ({ replicas, lag, busy }) => replicas > 0 && (lag > 0 || busy),
  );
  return `draining: ${unfinished.map(({ service, lag, busy }) => `${service} ${lag}${busy ? ' and timers' : ''}`).join(', ')}`;
}

async function audit(deployment: Deployment, cluster: Cluster, auditor: Auditor, outside: Outside): Promise<Finding[]> {
  const ending = { settings: SETTINGS, now: Date.now(), outside };
  for (const topic of Auditor.topics(SETTINGS)) {
    await readWithKcat(cluster.direct, deployment.prefix + topic, (value) => auditor.read(topic, value));
  }
  // A killed process stays in its group for a while, so partitions may still be moving.
  const live = await eventually(() => readLive(deployment.connection));
  // The connector may still be working through its backlog.
  for (const deadline = performance.now() + TIMEOUT_MS; ; await sleep(PROGRESS_MS / 5)) {
    const findings = auditor.finish(live, ending);
    const waiting = findings.some(({ check }) => check === 'listings' || check === 'refunds');
    if (!waiting || performance.now() > deadline) return findings;
  }
}
