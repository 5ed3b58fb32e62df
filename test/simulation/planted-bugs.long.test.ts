import type { Log } from '../../runtime/log/log';
import { Store } from '../../runtime/store/store';
import { simulate } from './simulate';
import type { Plant, WorldOptions } from './world';

const MOST_SEEDS = 60;

const inLog = (change: (log: Log) => Partial<Log>): Plant => ({ log: (log) => ({ ...log, ...change(log) }) });
const inService = (name: string, change): Plant => ({
  service: (service) => (service.name === name ? { ...service, ...change(service) } : service),
});
/** A null event is dropped. */
const editingInput = ({ relays }, edit) => ({
  relays: relays.map(({ topic, route }) => ({
    topic,
    route: (event, context) => edit(event) && route(edit(event), context),
  })),
});
const openingWith = ({ processor }, open) => ({
  processor: { ...processor, open: (context) => open(context, processor.open) },
});

const unfenced = inLog((log) => ({
  openWriter: async () => ({ commit: async (writes) => (await log.openWriter('anyone')).commit(writes) }),
}));

const forgetsOutbox = inService('orders', (service) =>
  openingWith(service, (context, open) => {
    const rows = context.tables.get('_outbox');
    const put = rows.put.bind(rows);
    rows.put = (key, row) => put(key, row && { topic: 'alerts', partition: 0, batch: Buffer.alloc(0) });
    return open(context);
  }),
);

const outputOutsideCommit = inService('ledger', (service) =>
  openingWith(service, (context, open) => {
    context.publish = (topic, value) => context.batch.emitted.push({ topic, partition: context.partition, value });
    return open(context);
  }),
);

const historyOutsideCommit = inLog((log) => ({
  async openWriter(id) {
    const writer = await log.openWriter(id);
    const commit = (writes) =>
      writer.commit(writes).catch(async (error) => {
        await log.append(writes.filter(({ topic }) => topic === 'ledger.changes'));
        throw error;
      });
    return { commit };
  },
}));

const promisesAnything = inService('orders', (service) => ({
  ...editingInput(service, (event) => ({ ...event, accepted: true })),
  ...openingWith(service, (context, open) => {
    const publish = context.publish.bind(context);
    context.publish = (topic, line) => publish(topic, { ...line, outcome: 'reserved' });
    return open(context);
  }),
}));

const judgesAtOnce = inService('ledger', (service) =>
  openingWith(service, (context, open) => {
    const handlers = open(context);
    return { ...handlers, timers: handlers.timers.map((timer) => ({ ...timer, after: undefined })) };
  }),
);

const edits = (name: string, edit) => inService(name, (service) => editingInput(service, edit));
const neverReadsBulk = inLog((log) => ({
  follow: (from, onReady) => log.follow(from, from.topic === 'ledger.bulk' ? () => {} : onReady),
}));
const leavesTimer = inService('skus', () => ({
  async start({ clock }) {
    clock.schedule(() => {}, 1e9, 'poll');
    return { stop: async () => {} };
  },
}));

/** Its services never see the records that `hidden` picks. */
const hiding = (topic: string, hidden = (_value) => true) =>
  inLog((log) => ({
    follow(from, onReady) {
      const cursor = log.follow(from, onReady);
      const visible = (page) =>
        page && { ...page, records: page.records.filter(({ value }) => !hidden(JSON.parse(value))) };
      return from.topic === topic ? { ...cursor, take: () => visible(cursor.take()) } : cursor;
    },
  }));

/** Only a standby names its stage when it reads a journal. */
const standbyMissesRows = inLog((log) => ({
  follow(from, onReady, stage) {
    const cursor = log.follow(from, onReady);
    const withoutSkus = (page) => page && { ...page, records: page.records.filter(({ key }) => String(key) !== 'sku') };
    const isStandby = from.topic === 'ledger.journal' && stage !== undefined;
    return isStandby ? { ...cursor, take: () => withoutSkus(cursor.take()) } : cursor;
  },
}));

const dropsClosedRows: Plant = {
  log(log) {
    jest.spyOn(Store.prototype, 'applyClosed').mockImplementation(() => {});
    return log;
  },
};
afterEach(() => jest.restoreAllMocks());

const ignoresEpochs = inLog((log) => ({
  follow(from, onReady) {
    const cursor = log.follow({ ...from, epoch: undefined }, onReady);
    const withoutEpoch = (page) => page && { ...page, epoch: undefined };
    return { ...cursor, take: () => withoutEpoch(cursor.take()) };
  },
}));

const mailsTwice = inService('mailer', (service) => ({
  consumers(env) {
    const [first, second] = [1, 2].flatMap(() => service.consumers({ ...env, dataDir: null }));
    return [{ ...first, handle: (...call) => first.handle(...call).then(() => second.handle(...call)) }];
  },
}));

const cannotHandle = inService('auctions', (service) =>
  openingWith(service, (context, open) => Object.assign(open(context), { handle: (message) => message.no.such })),
);

const ordersSeemLate = edits('orders', (event) =>
  event.orderId.startsWith('covered') ? { ...event, occurredAt: event.occurredAt + 30_000 } : event,
);
const ignoresEmptyStates = edits('orders', (event) => (event.type === 'state' && !event.lines.length ? null : event));
const picksAreLosses = edits('increments', (event) => ({ ...event, kind: null }));
const netCountsSeemEarly = edits('snapshots', (event) =>
  event.warehouse === '3pl' ? { ...event, countedAt: event.countedAt - 30_000 } : event,
);

const OUTSIDE = { connectors: 'throughout' } as const;
const LOST_TAIL = { incident: 'an input partition loses its tail' };
const LOST_DISKS = { incident: 'every disk is lost after a compaction' };

type Case = [check: string, bug: string, plant: Plant, options?: WorldOptions];

const CASES: Case[] = [
  ['versions', 'a zombie is not fenced', unfenced],
  ['versions', 'availability is published outside the transaction', outputOutsideCommit],
  ['versions', 'a standby misses rows', standbyMissesRows],
  ['doubled', 'a restore drops the rows of the closed topic', dropsClosedRows, LOST_DISKS],
  ['lost', 'a restore does not send the outbox again', forgetsOutbox],
  ['doubled', "a failed commit's entries stay in the ledger", historyOutsideCommit],
  ['oversold', 'a short line is called reserved', promisesAnything],
  ['refunded', 'a short line does not wait for earlier input', judgesAtOnce],
  ['balances', 'counts are one too high', edits('snapshots', (event) => ({ ...event, quantity: event.quantity + 1 }))],
  ['availability', "the catalogue's channels are ignored", edits('skus', (event) => ({ ...event, channels: null }))],
  ['auctions', 'bids are dropped', edits('auctions', (event) => (event.type === 'bid' ? null : event))],
  ['drain', 'an inbox is never read', neverReadsBulk],
  ['leak', 'a timer outlives its service', leavesTimer],
  ['crash', 'a relay throws', edits('increments', (event) => event.no.such.field)],
  ['refunded', 'a fall is not put down to the orders before it', ordersSeemLate],
  ['doubled', 'a state that empties an order is ignored', ignoresEmptyStates],
  ['picks', 'a pick is booked as a loss', picksAreLosses],
  ['picks', 'a net count is not put down to the orders before it', netCountsSeemEarly],
  ['incoming', 'deliveries are never closed', edits('increments', (event) => (event.type === 'closed' ? null : event))],
  ['listings', 'a connector misses zeros', hiding('availability.web', ({ available }) => available === 0), OUTSIDE],
  ['refunds', 'a connector misses rejections', hiding('orders.outcomes'), OUTSIDE],
  ['refunds', 'a connector misses that rejections were withdrawn', hiding('orders.rejections'), { connectors: 'last' }],
  ['mail', 'apologies are not mailed', hiding('notifications'), OUTSIDE],
  ['mail', 'each mail is sent twice', mailsTwice, OUTSIDE],
  ['halt', 'a handler throws with no fault to blame', cannotHandle],
  ['lost', 'a relay reads on after a truncation', ignoresEpochs, LOST_TAIL],
  ['verify', "a failed commit's entries stay in the ledger", historyOutsideCommit, LOST_TAIL],
];

test.each(CASES.map(([check, bug, plant, options]) => ({ check, bug, plant, options })))(
  'the check $check fails when $bug',
  async ({ check, plant, options }) => {
    const failed = new Set<string>();
    for (let seed = 1; seed <= MOST_SEEDS && !failed.has(check); seed++) {
      for (const finding of (await simulate(seed, { incident: null, connectors: 'never', ...options, plant })).findings)
        failed.add(finding.check);
    }
    expect([...failed]).toContain(check);
  },
);
