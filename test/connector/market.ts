import pino from 'pino';
import { stockOf } from '../../client/queries/stock';
import { sendEvents } from '../../client/topics/send';
import { readConnectorStatus } from '../../connectors/engine/status';
import type { HttpRequest } from '../../connectors/marketplace/transport';
import { MARKETPLACES } from '../../connectors/marketplaces';
import { parseSettings } from '../../domain/settings';
import { StocklineError } from '../../runtime/errors';
import { variableName } from '../../runtime/hosting/variables';
import { readAll } from '../../runtime/log/read';
import { sleep } from '../../runtime/time/clock';
import { Sandbox } from '../../sandbox/sandbox';
import { Shop } from '../../sandbox/stand-in/shop';
import { apiOf, type StandIn } from '../../sandbox/stand-in/stand-in';
import { alerts, notifications } from '../../schemas/topics/outbound';
import { startConnectors } from '../../services/connector/connectors';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
const PIPELINE = ['snapshots', 'increments', 'skus', 'ledger', 'orders', 'channels'];
const START = Date.parse('2026-03-02T10:00:00Z');

/** One channel's stand-in, and the network on the way to it. */
export class Remote {
  readonly shop: Shop;
  readonly secrets: Record<string, string>;
  readonly api: ReturnType<typeof apiOf>;
  /** Each way. */
  latencyMs = 20;
  /** `requests` are lost before the marketplace sees them, and `answers` after it has acted. */
  loses: (request: HttpRequest) => 'requests' | 'answers' | null = () => null;
  requests = 0;
  settings: object | null = { mode: 'live' };

  constructor(
    readonly standIn: StandIn,
    readonly url: string,
    clock,
  ) {
    this.shop = new Shop(standIn.traits, clock);
    this.secrets = standIn.secrets(this.shop);
    this.api = apiOf(standIn, this.shop);
  }
}

/** The pipeline, the connector service and a stand-in for each channel, in memory and on a virtual clock. */
export class Market {
  readonly sandbox: Sandbox;
  readonly clock: Sandbox['clock'];
  readonly remotes: Record<string, Remote> = {};
  readonly variables: Record<string, string> = {};
  readonly logged: string[] = [];
  private settings = null;
  private running = null;
  private events = 0;

  constructor(
    standIns: Record<string, StandIn>,
    private readonly more: object = {},
    dataDir?: string,
  ) {
    this.sandbox = new Sandbox({ now: START, partitions: 1, dataDir });
    this.clock = this.sandbox.clock;
    this.clock.now = () => this.clock.wallMs + Math.floor(this.clock.elapsed());
    for (const [index, [channel, standIn]] of Object.entries(standIns).entries()) {
      if (!MARKETPLACES.includes(standIn.marketplace)) (MARKETPLACES as unknown[]).unshift(standIn.marketplace);
      this.remotes[channel] = new Remote(standIn, `http://127.0.0.1:${index + 1}`, this.clock);
      for (const [name, value] of Object.entries(this.remotes[channel].secrets)) {
        this.variables[variableName(standIn.marketplace.name, name, channel)] = value;
      }
    }
  }

  /** Publishes each remote's settings, with a channel `till` that has no connector, and starts the pipeline. */
  async apply(services = PIPELINE) {
    const channels = Object.entries(this.remotes).flatMap(([channel, { standIn, url, settings }]) => {
      const connector = { marketplace: standIn.marketplace.name, ...standIn.settings(url), ...settings };
      return settings ? [[channel, { connector }]] : [];
    });
    const buffer = { minUnits: 0, percent: 0, syncCover: 0, lastUnitsChannel: 'none' };
    const file = { channels: { till: {}, ...Object.fromEntries(channels) }, buffer, ...this.more };
    await this.sandbox.apply(file);
    this.settings = parseSettings(file);
    if (this.sandbox.hosts.size > 0) return;
    await this.sandbox.startServices(...services);
  }

  /** Reaches the stand-ins only. A process that has been killed gets no answer, and sends nothing more. */
  transport(isDead = () => false) {
    return async (request: HttpRequest) => {
      const remote = Object.values(this.remotes).find(({ url }) => url === request.url.origin);
      if (!remote) throw new Error(`a request left for ${request.url.origin}`);
      if (isDead()) throw new Error('killed');
      const lost = remote.loses(request);
      remote.requests++;
      await sleep(this.clock, remote.latencyMs, undefined, 'poll');
      const response = lost === 'requests' ? null : await remote.api(request);
      await sleep(this.clock, remote.latencyMs, undefined, 'poll');
      if (lost || isDead()) throw new Error('fetch failed', { cause: new Error('the network is cut') });
      return response;
    };
  }

  async startConnectors() {
    const { connection } = this.sandbox;
    const life = { dead: false, lastTopic: null, memberships: [] };
    const guarded = (call) => (argument) =>
      life.dead ? Promise.reject(new StocklineError('fenced', 'killed')) : call(argument);
    const log = {
      ...connection.log,
      append: guarded((batches) => {
        life.dead = batches.some(({ topic }) => topic === life.lastTopic);
        return connection.log.append(batches);
      }),
      openWriter: guarded(async (id) => ({ commit: guarded((await connection.log.openWriter(id)).commit) })),
      join: (spec) => life.memberships[life.memberships.push(connection.log.join(spec)) - 1],
    };
    const logger = pino({}, { write: (line) => this.logged.push(line) });
    const env = { ...connection, log, logger, variables: this.variables, settings: () => this.settings };
    const service = await this.clock.run(
      startConnectors(
        env as never,
        this.transport(() => life.dead),
      ),
    );
    this.running = { service, life };
  }

  async stopConnectors() {
    await this.clock.run(this.running?.service.stop() ?? Promise.resolve());
    this.running = null;
  }

  /** The service gets no chance to save, or to hear the answers that are on their way. */
  async killConnectors() {
    this.running.life.dead = true;
    await this.stopConnectors();
  }

  /** The service dies as soon as it has appended to this topic. */
  async killConnectorsAfterWriting(topic: string) {
    this.running.life.lastTopic = topic;
    await this.until(() => this.running.life.dead, true);
    await this.stopConnectors();
  }

  send(...events) {
    return this.clock.run(sendEvents(this.sandbox.connection, events));
  }

  count(quantities: Record<string, number>, agoMs = 0) {
    const countedAt = new Date(this.clock.now() - agoMs).toISOString();
    const counts = Object.entries(quantities).map(([sku, quantity]) => ({ sku, warehouse: 'w1', quantity, countedAt }));
    return this.send(...counts.map((value) => ({ topic: 'stock.snapshots', value })));
  }

  restock(sku: string, delta: number) {
    const occurredAt = new Date(this.clock.now()).toISOString();
    const value = { eventId: `e${++this.events}`, sku, warehouse: 'w1', delta, occurredAt };
    return this.send({ topic: 'stock.increments', value });
  }

  sellAtTill(sku: string, quantity: number) {
    const occurredAt = new Date(this.clock.now()).toISOString();
    const value = {
      type: 'placed',
      channel: 'till',
      orderId: `t${++this.events}`,
      occurredAt,
      lines: [{ sku, quantity }],
    };
    return this.send({ topic: 'orders.events', value });
  }

  stock(sku: string) {
    return this.clock.run(stockOf(this.sandbox.connection, sku));
  }

  status(channel: string) {
    return this.clock.run(readConnectorStatus(this.sandbox.connection, channel));
  }

  /** Lets time pass until `read` gives what is expected, and fails with the difference if it never does. */
  async until(read: () => unknown, expected: unknown, mostMs = 90 * MINUTE) {
    for (let waited = 0, step = 250; ; waited += step, step = Math.min(step * 1.5, MINUTE)) {
      try {
        return expect(await read()).toEqual(expected);
      } catch (error) {
        if (waited > mostMs)
          throw Object.assign(error, { message: `${error.message}\n${this.logged.slice(-3).join('')}` });
      }
      await this.clock.advance(Math.round(step));
    }
  }

  async records(topic: string) {
    const all = [];
    const read = async () => {
      for await (const { records } of readAll(this.sandbox.connection, topic, 0)) all.push(...records);
    };
    await this.clock.run(read());
    return all;
  }

  async values(topic) {
    const decoder = this.sandbox.connection.wire.decoder(topic);
    return (await this.records(topic.name)).map((record) => decoder.decode(record));
  }

  /** The messages of one kind of alert. A repeat, which has the same id, is left out. */
  async alerts(kind: string) {
    const raised = (await this.values(alerts)).filter((alert) => alert.kind === kind);
    return [...new Map(raised.map(({ id, message }) => [id, message])).values()];
  }

  apologies() {
    return this.values(notifications);
  }

  async close() {
    await this.stopConnectors();
    await this.sandbox.close();
  }
}
