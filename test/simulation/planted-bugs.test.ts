import type { Log } from '../../runtime/log/log';
import { simulate } from './simulate';
import type { Plant } from './world';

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

const forgetsOutbox = inService('ledger', (service) =>
  openingWith(service, (context, open) => {
    context.tables.get('_outbox').get = () => ({ topic: 'alerts', partition: 0, batch: Buffer.alloc(0) });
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

test.each([
  ['versions', 'a zombie is not fenced', unfenced],
  ['versions', 'figures are published outside the transaction', outputOutsideCommit],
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
])('the check "%s" fails when %s', async (check, _bug, plant) => {
  const failed = new Set<string>();
  for (let seed = 1; seed <= MOST_SEEDS && !failed.has(check); seed++) {
    for (const finding of (await simulate(seed, { plant })).findings) failed.add(finding.check);
  }
  expect([...failed]).toContain(check);
});
