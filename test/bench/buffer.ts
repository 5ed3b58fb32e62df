import { sendEvents } from '../../client/topics/send';
import { attachConnector } from '../../connectors/kit/connector';
import { sleep } from '../../runtime/time/clock';
import { Sandbox } from '../../sandbox/sandbox';
import { channelHealthQuery } from '../../schemas/queries/channels';
import { stockPageQuery } from '../../schemas/queries/ledger';
import { CHANNELS, type Market, randomOf, syncDelayMs } from './buffer-market';

const START = Date.parse('2026-03-02T08:00:00Z');
const TICK_MS = 2000;
const SAMPLE_MS = 60_000;
const ORDER_DELAY_TICKS = 2;

export const POLICIES = {
  none: { minUnits: 0, percent: 0, syncCover: 0 },
  'fixed 5': { minUnits: 5, percent: 0, syncCover: 0 },
  'fixed 20': { minUnits: 20, percent: 0, syncCover: 0 },
  measured: {},
};

/** Plays one market against the production services and the connector kit, in virtual time. */
export async function runBuffer(buffer: object, market: Market) {
  const channels = Object.fromEntries(CHANNELS.map(({ name }) => [name, {}]));
  const sandbox = await Sandbox.start({ settings: { channels, buffer }, partitions: 1, now: START });
  const { clock, connection } = sandbox;
  const origin = clock.elapsed();
  clock.now = () => Math.floor(START + clock.elapsed() - origin);
  const listings = new Map(CHANNELS.map(({ name }) => [name, new Map<string, number>()]));
  const rejected = new Set();
  const connectors = await sandbox.run(
    Promise.all(
      CHANNELS.map((channel, index) => {
        const random = randomOf(market.seed + 1 + index);
        return attachConnector(connection, {
          channel: channel.name,
          requestsPerSecond: channel.requestsPerSecond,
          concurrency: 256,
          timeoutMs: 3_600_000,
          onlyRejections: true,
          async push(batch, { signal }) {
            await sleep(clock, syncDelayMs(channel, random), signal, 'poll');
            for (const { sku, available } of batch) listings.get(channel.name).set(sku, available);
          },
          onOutcome: async ({ orderId }) => rejected.add(orderId),
        });
      }),
    ),
  );

  const inTransit = Array.from({ length: ORDER_DELAY_TICKS }, () => []);
  const keptOff = [];
  let orders = 0;
  let next = 0;
  for (let ms = 0; ms < market.durationMs + 10 * SAMPLE_MS; ms += TICK_MS) {
    const occurredAt = new Date(clock.now()).toISOString();
    const events = inTransit.shift();
    const placed = [];
    for (; market.events[next]?.atMs <= ms; next++) {
      const { kind, sku, units, channel } = market.events[next];
      const place = { sku, warehouse: 'main' };
      const shown = listings.get(channel)?.get(sku) ?? 0;
      if (kind === 'count')
        events.push({ topic: 'stock.snapshots', value: { ...place, quantity: units, countedAt: occurredAt } });
      if (kind === 'delivery')
        events.push({ topic: 'stock.increments', value: { ...place, eventId: `d${next}`, delta: units, occurredAt } });
      if (kind === 'shopper' && shown > 0) {
        listings.get(channel).set(sku, shown - 1);
        const value = { type: 'placed', channel, orderId: `o${orders++}`, occurredAt, lines: [{ sku, quantity: 1 }] };
        placed.push({ topic: 'orders.events', value });
      }
    }
    inTransit.push(placed);
    if (events.length > 0) await sandbox.run(sendEvents(connection, events));
    if (ms > 0 && ms <= market.durationMs && ms % SAMPLE_MS === 0)
      keptOff.push(await sandbox.run(unitsKeptOff(connection)));
    await clock.advance(Math.max(0, origin + ms + TICK_MS - clock.elapsed()));
  }

  const health = (await sandbox.run(connection.queries.askAll(channelHealthQuery, {}))).flat();
  await sandbox.run(Promise.all(connectors.map((connector) => connector.stop())));
  await sandbox.settle();
  await sandbox.close();
  return {
    orders,
    rejected: rejected.size,
    conflictPercent: Number(((100 * rejected.size) / orders).toFixed(2)),
    sold: orders - rejected.size,
    unitsKeptOff: Math.round(keptOff.reduce((sum, units) => sum + units) / keptOff.length),
    p99Seconds: health.map(({ p99LatencyMs }) => Math.round(p99LatencyMs / 1000)).join(' / '),
  };
}

/** The free units that a channel is not offered, over the whole catalogue, averaged over the channels. */
async function unitsKeptOff({ queries }) {
  const stock = (await queries.askAll(stockPageQuery, { after: null, limit: 1000 })).flat();
  const hidden = stock.flatMap(({ onHand, reserved, available }) =>
    Object.values(available).map((units) => onHand - reserved - units),
  );
  return hidden.reduce((sum, units) => sum + units) / CHANNELS.length;
}
