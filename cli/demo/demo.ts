import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { apply } from '../../client/admin/apply';
import { readSettingsFile } from '../../client/admin/settings';
import { waitUntilCaughtUp } from '../../client/admin/status';
import { type OpenConnection, withConnection } from '../../client/connect';
import { followTopic, spansOf } from '../../client/topics/read-topic';
import { type Event, sendEvents } from '../../client/topics/send';
import type { Variables } from '../../runtime/hosting/variables';
import type { Connection } from '../../runtime/service';
import { sleep } from '../../runtime/time/clock';
import { allTopics } from '../../schemas/topics';
import { type Availability, availability, type Outcome, orderOutcomes } from '../../schemas/topics/outbound';
import { SERVICE_NAMES } from '../../services/hosting';
import { print, safeText } from '../output';
import { DemoProcess } from './processes';
import { ackOf, DEMO_SETTINGS, SKUS, Traffic } from './traffic';
import { openWebShop, SHOP_CHANNEL, type WebShop } from './web-shop';

const CHANNELS = [...Object.keys(DEMO_SETTINGS.channels), SHOP_CHANNEL];
const PARTITIONS = 3;
const EVENT_EVERY_MS = 600;
const PUSH_MS = 300;
const START_MS = 120_000;

/** Runs in a folder and under a prefix of its own, so that it can never touch a real deployment's data. */
export async function runDemo(seconds: number | undefined, stopped: AbortSignal): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'demo-'));
  const onKafka = Boolean(process.env.KAFKA_BOOTSTRAP_SERVERS);
  const own = onKafka
    ? { STOCKLINE_PREFIX: `${process.env.STOCKLINE_PREFIX ?? ''}${basename(folder).toLowerCase()}.` }
    : { STOCKLINE_DATA_DIR: folder };
  const settingsFile = join(folder, 'stockline.yaml');
  const shop = await openWebShop(SKUS);
  const channels = { ...DEMO_SETTINGS.channels, [SHOP_CHANNEL]: { connector: shop.connector } };
  writeFileSync(settingsFile, JSON.stringify({ ...DEMO_SETTINGS, channels }));
  // Mail and webhooks about made-up orders must not reach anything real that the environment names.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(SMTP_|STOCKLINE_(?!PREFIX|OUTPUT|REPLICATION))/.test(name),
  );
  const variables = {
    ...Object.fromEntries(inherited),
    STOCKLINE_DATA_DIR: folder,
    STOCKLINE_CONFIG: settingsFile,
    ...own,
    ...shop.variables,
  };
  const processes: DemoProcess[] = [];
  const finished = new AbortController();
  // A closed pipe or a forced stop skips every `finally`, and the children would go on holding the port.
  process.once('exit', () => {
    for (const running of processes) running.kill();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  await withConnection(async (connection) => {
    await apply(connection, await readSettingsFile(settingsFile), { partitions: PARTITIONS });
    for (const services of onKafka ? SERVICE_NAMES.map((name) => [name]) : [[]]) {
      const chosen = services.length === 0 || services.includes('gateway') ? process.env.STOCKLINE_HTTP : undefined;
      processes.push(new DemoProcess(services, { ...variables, STOCKLINE_HTTP: chosen || '127.0.0.1:0' }));
    }
    const show = async (): Promise<void> => {
      const gateway = (await Promise.all(processes.map(({ address }) => address))).at(-1);
      await print(
        `Stockline is running ${onKafka ? `on Kafka, as ${processes.length} processes` : 'on the embedded log'}.`,
      );
      await print(`  Console:  http://${gateway}/`);
      await print(`  Commands: ${Object.entries(own).map((pair) => pair.join('='))} stockline explain TEAPOT\n`);
      await trade(connection, shop, seconds, AbortSignal.any([stopped, finished.signal]));
    };
    try {
      await Promise.race([show(), ...processes.map(({ ended }) => ended)]);
    } finally {
      finished.abort();
      await Promise.all(processes.map((running) => running.stop()));
      shop.close();
      if (onKafka) await deleteOwnTopics(connection, variables);
    }
  }, variables);
}

async function deleteOwnTopics({ machine, logger }: OpenConnection, variables: Variables): Promise<void> {
  const { deleteKafkaTopics, kafkaOptionsFrom } = await import('../../runtime/log/kafka/index.js');
  const topics = allTopics(CHANNELS).map(({ name }) => name);
  await deleteKafkaTopics({ ...kafkaOptionsFrom(variables), prefix: machine.prefix, logger }, topics);
}

async function trade(
  connection: Connection,
  shop: WebShop,
  seconds: number | undefined,
  stopped: AbortSignal,
): Promise<void> {
  const { clock } = connection;
  const over = new AbortController();
  const signal = AbortSignal.any([stopped, over.signal]);
  const topics = [...CHANNELS.map(availability), orderOutcomes].map(({ name }) => name);
  const starts = await Promise.all(topics.map((topic) => spansOf(connection, topic)));
  const watching = topics.map(async (topic, index) => {
    for await (const entries of followTopic(connection, topic, signal, starts[index])) {
      for (const { value, loggedAt } of entries) {
        const text = topic === orderOutcomes.name ? describeOutcome(Object(value)) : describeChange(Object(value));
        await print(safeText(`${loggedAt.slice(11, 19)}  ${text}`));
      }
      if (topic === orderOutcomes.name || topic === availability(SHOP_CHANNEL).name) continue;
      // The other channels are pretended, and each takes a while to accept a push.
      await sleep(clock, Math.random() * PUSH_MS * (index + 1), signal);
      await sendEvents(
        connection,
        entries.map(({ value }) => ackOf(Object(value), clock.now())),
      );
    }
  });
  const sending = async (): Promise<void> => {
    const traffic = new Traffic();
    const send = async (events: Event[]): Promise<void> => {
      await sendEvents(connection, events);
      await waitUntilCaughtUp(connection, START_MS);
    };
    await send(traffic.opening(clock.now()));
    await send(traffic.stocktake(clock.now()));
    await send(traffic.incidents(clock.now()));
    await send(traffic.race(clock.now()));
    const until = clock.elapsed() + (seconds ?? Infinity) * 1000;
    while (!signal.aborted && clock.elapsed() < until) {
      await sendEvents(connection, [traffic.next(clock.now())]);
      traffic.visit(shop);
      await sleep(clock, EVENT_EVERY_MS, signal);
    }
  };
  await Promise.all([...watching, sending().finally(() => over.abort())]);
}

function describeChange({ channel, sku, available, delta }: Availability): string {
  const change = `${delta < 0 ? '' : '+'}${delta}`;
  return `${availability(channel).name.padEnd(20)} ${sku.padEnd(11)} ${String(available).padStart(4)}  (${change})`;
}

function describeOutcome({ channel, orderId, sku, quantity, outcome }: Outcome): string {
  return `${orderOutcomes.name.padEnd(20)} ${sku.padEnd(11)} ${String(quantity).padStart(4)}  ${outcome} for ${channel}/${orderId}`;
}
