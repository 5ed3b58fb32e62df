import { simulate } from '../../sandbox/simulate';
import type { Report } from '../../sandbox/simulation-report';

/** '09:30' is that time on the first day, and '8d 09:30' eight days on. A full ISO time stays as it is. */
export function at(time: string): string {
  const short = /^(?:(\d+)d )?(\d\d):(\d\d)$/.exec(time);
  return short ? new Date(Date.UTC(2026, 2, 2 + Number(short[1] ?? 0), +short[2], +short[3])).toISOString() : time;
}

export const now = (time) => ({ now: at(time) });
export const send = (topic, value) => ({ topic, value });
export const count = (sku, quantity, time, more = {}) =>
  send('stock.snapshots', { sku, warehouse: 'w1', quantity, countedAt: at(time), ...more });
export const move = (eventId, sku, delta, time, more = {}) =>
  send('stock.increments', { eventId, sku, warehouse: 'w1', delta, occurredAt: at(time), ...more });
export const end = (snapshotId, rows, time, more = {}) =>
  send('stock.snapshot-ends', { snapshotId, warehouse: 'w1', rows, countedAt: at(time), ...more });
/** Each line is [sku, quantity, lineId, restock]. */
const linesOf = (lines) => lines?.map(([sku, quantity, lineId, restock]) => ({ sku, quantity, lineId, restock }));
/** A shipment or return of a `state`. */
export const movement = (time, lines = undefined, more = {}) => ({
  occurredAt: at(time),
  lines: linesOf(lines),
  ...more,
});
export const order = (type, orderId, time, lines = undefined, more = {}) =>
  send('orders.events', {
    type,
    channel: 'web',
    orderId,
    occurredAt: at(time),
    buyer: type === 'placed' ? 'buyer@example.com' : undefined,
    lines: linesOf(lines),
    ...more,
  });
export const catalog = (sku, more = {}) => send('catalog.skus', { sku, ...more });
export const kit = (sku, parts, more = {}) => catalog(sku, { components: linesOf(parts), ...more });
export const delivery = (type, deliveryId, time, lines = undefined, more = {}) =>
  send('stock.deliveries', { type, deliveryId, to: 'w1', occurredAt: at(time), lines: linesOf(lines), ...more });
export const auction = (type, time, fields) => send('auction.events', { type, occurredAt: at(time), ...fields });
export const level = (onHand, reserved, web) => ({ onHand, reserved, available: { web } });

export const BASE_SETTINGS = { channels: { web: {}, amazon: {} }, buffer: { minUnits: 0, percent: 0, syncCover: 0 } };

export type Scenario = {
  name: string;
  config?: object;
  events: object[];
  /** Only the keys that it names are compared. `alerts` counts by kind; `outcomes` are 'order/line outcome'. */
  expect?: object;
  /** A setting that must be refused by name. */
  refuses?: string;
};

/** Runs events through the production services, each to rest, with the clock at 23:00 on the first day. */
export function play(events: object[], config: object = {}): Promise<Report> {
  const lines = JSON.parse(JSON.stringify(events)).map((value, index) => ({ line: index + 1, value }));
  return simulate([lines], { settings: { ...BASE_SETTINGS, ...config }, now: Date.parse(at('23:00')) });
}

export function testScenarios(scenarios: Scenario[]): void {
  test.each(scenarios)('$name', async (scenario) => {
    const played = play(scenario.events, scenario.config);
    if (scenario.refuses) await expect(played).rejects.toThrow(scenario.refuses);
    else expectScenario(await played, scenario);
  });
}

export function expectScenario(report: Report, scenario: Scenario): void {
  const expected = { deadLetters: 0, ...scenario.expect };
  expect(pick(summarise(report), expected)).toEqual(expected);
  expect(streamFaults(report)).toEqual([]);
}

/** Adds the short forms that scenarios compare with. Lists are sorted, because partitions have no common order. */
export function summarise(report: Report) {
  const alerts = {};
  for (const { kind } of report.topics.alerts) alerts[kind] = (alerts[kind] ?? 0) + 1;
  return {
    ...report,
    alerts,
    published: lastPublished(report),
    outcomes: report.topics['orders.outcomes'].map((line) => `${line.orderId}/${line.lineId} ${line.outcome}`).sort(),
    routes: report.topics['orders.outcomes']
      .flatMap(({ orderId, from }) =>
        (from ?? []).map((each) => `${orderId}: ${each.exact ?? each.quantity} ${each.sku} in ${each.warehouse}`),
      )
      .sort(),
    notifications: report.topics.notifications.map(({ kind }) => kind).sort(),
    settlements: report.topics['auction.settlements'].length,
    deadLetters: report.topics['dead-letters'].length,
  };
}

/** By channel and SKU. A SKU that was never published is absent. */
function lastPublished({ topics }: Report) {
  const channels = Object.keys(topics).filter((name) => name.startsWith('availability.'));
  const last = (name) => Object.fromEntries(topics[name].map(({ sku, available }) => [sku, available]));
  return Object.fromEntries(channels.map((name) => [name.slice('availability.'.length), last(name)]));
}

function pick(actual, expected) {
  if (expected?.constructor !== Object) return actual;
  return Object.fromEntries(Object.entries(expected).map(([key, value]) => [key, pick(actual?.[key], value)]));
}

/** What holds for every run: versions rise by one, and a connector that adds up deltas ends at the ledger's figure. */
export function streamFaults({ stock, topics }: Pick<Report, 'stock' | 'topics'>): string[] {
  const faults = [];
  const seen = new Map();
  for (const [name, messages] of Object.entries(topics)) {
    if (!name.startsWith('availability.')) continue;
    for (const message of messages) {
      const key = JSON.stringify([message.sku, message.channel]);
      const last = seen.get(key) ?? { version: 0, available: 0 };
      const follows = message.version === last.version + 1 && message.available === last.available + message.delta;
      if (!follows || message.available < 0) {
        faults.push(`${name}: ${JSON.stringify(message)} does not follow version ${last.version} at ${last.available}`);
      }
      seen.set(key, message);
    }
  }
  for (const [sku, { available }] of Object.entries(stock)) {
    for (const [channel, units] of Object.entries(available)) {
      const published = seen.get(JSON.stringify([sku, channel]))?.available ?? 0;
      if (published !== units) faults.push(`${sku} on ${channel}: published ${published}, ledger says ${units}`);
    }
  }
  return faults;
}
