import { ONE_UNIT } from '../../../runtime/codec/quantity';
import { partitionFor } from '../../../runtime/log/partitioner';
import { Records } from '../../../runtime/log/record-batch';
import { post } from '../../../runtime/stages/post';
import { Sandbox } from '../../../sandbox/sandbox';
import { ledgerChanges } from '../../../schemas/topics/ledger-entry';
import { DAY_MS } from '../../../schemas/values';
import { at, BASE_SETTINGS, count, move, order } from '../../../test/support/scenario';
import { verify } from '.';

let sandbox: Sandbox;
beforeEach(async () => {
  sandbox = await Sandbox.start({ settings: BASE_SETTINGS, now: Date.parse(at('23:00')) });
  await sandbox.send(count('A', 10, '01:00'), count('__proto__', 4, '01:00', { channel: 'web' }));
  await sandbox.send(move('e1', 'A', 5, '02:00'));
  await sandbox.send(order('placed', 'o1', '03:00', [['A', 2]]));
});
afterEach(() => sandbox.close());

const faults = async (overrides = {}) =>
  (await sandbox.run(verify({ ...sandbox.connection, ...overrides }))).differences.map(
    ({ sku, check, message }) => `${sku} ${check}: ${message}`,
  );

/** Makes the ledger answer with a changed view of A, or with none. */
function liveState(change) {
  const { queries } = sandbox.connection;
  const changed = (views) => views.flatMap((view) => (view?.sku === 'A' ? (change(view) ?? []) : view));
  const askPartition = async (...args) => {
    const result = await queries.askPartition(...args);
    return Array.isArray(result) ? changed(result) : (changed([result])[0] ?? null);
  };
  return { queries: { ...queries, askPartition } };
}

/** Hides the messages of availability.web that have these versions, as compaction or a fault would. */
function withoutVersions(...versions) {
  const { log } = sandbox.connection;
  const follow = (from, onReady) => {
    const cursor = log.follow(from, onReady);
    const kept = ({ key, value }) => `${key}` !== 'A' || !versions.includes(JSON.parse(value).version);
    const take = () => {
      const page = cursor.take();
      return page && from.topic === 'availability.web' ? { ...page, records: page.records.filter(kept) } : page;
    };
    return { take, close: () => cursor.close() };
  };
  return { log: { ...log, follow } };
}

function forge(fields) {
  const value = JSON.stringify({ sku: 'A', channel: 'web', causedAt: at('23:00'), ...fields });
  const records = new Records().add('A', Buffer.from(value));
  const write = { topic: 'availability.web', partition: partitionFor('A', 3), records };
  return sandbox.run(sandbox.connection.log.append([write]));
}

test('a sound deployment has no differences', async () => {
  const verdict = await sandbox.run(verify(sandbox.connection));
  expect(verdict).toEqual({ skus: 2, entries: 4, messages: 8, differenceCount: 0, differences: [] });
});

test('what is booked during the check raises no alarm', async () => {
  const { queries } = sandbox.connection;
  let asked = 0;
  const askPartition = async (...args) => {
    const result = await queries.askPartition(...args);
    await sandbox.send(move(`e${++asked + 1}`, 'A', 1, '04:00'), count(`N${asked}`, 1, '04:00'));
    return result;
  };
  expect(await faults({ queries: { ...queries, askPartition } })).toEqual([]);
});

test('a commit that is in the log a moment before it shows raises no alarm', async () => {
  let asked = 0;
  expect(await faults(liveState((view) => (++asked > 3 ? view : null)))).toEqual([]);
});

test.each([
  [
    'a wrong position',
    (view) => ({ ...view, positions: [{ ...view.positions[0], reserved: 3 }] }),
    ['A balance: w1/* has 15 on hand and 3 reserved, but its entries make 15 on hand and 2 reserved'],
  ],
  [
    'a lost position',
    (view) => ({ ...view, positions: [] }),
    ['A balance: w1/* has 0 on hand and 0 reserved, but its entries make 15 on hand and 2 reserved'],
  ],
  [
    'a wrong total',
    (view) => ({ ...view, onHand: 16 }),
    ['A balance: the total has 16 on hand and 2 reserved, but its entries make 15 on hand and 2 reserved'],
  ],
  [
    'an entry that was never written',
    (view) => ({ ...view, entries: 4 }),
    ['A entries: the live state stands for 4 entries, but the ledger has 3'],
  ],
  [
    'an availability that was not the one sent',
    (view) => ({ ...view, available: { ...view.available, web: 14 } }),
    ['A available: web was sent 13 as version 3, but the live state has 14'],
  ],
  [
    'no row for a SKU',
    () => null,
    [
      'A entries: the ledger has 3 entries, but the live state stands for 0',
      'A version: web was sent version 3, but the live state has 0',
      'A version: amazon was sent version 3, but the live state has 0',
    ],
  ],
])('a live state with %s is found', async (_, change, expected) => {
  expect(await faults(liveState(change))).toEqual(expected);
});

test('an entry that the live state never took is found', async () => {
  const entry = {
    ...{ sku: 'A', warehouse: 'w1', channel: null, type: 'RESTOCK', quantity: ONE_UNIT, cause: 'increment' },
    ...{ reference: null, reason: null, occurredAt: 0, bookedAt: 0 },
  };
  await sandbox.run(post(sandbox.connection, ledgerChanges, 'A', entry));
  expect(await faults()).toEqual(['A entries: the ledger has 4 entries, but the live state stands for 3']);
});

test.each([
  ['a repeat', { version: 3, delta: -2, available: 13 }, 'A version: web has version 3 after 3'],
  [
    'a wrong delta',
    { version: 4, delta: 1, available: 9 },
    'A delta: web version 4 has 9, but 13 and its delta of 1 make 14',
  ],
  ['an unreadable record', { version: 'x' }, expect.stringMatching(/^null record: availability.web\/\d at offset \d/)],
])('%s on an availability topic is found', async (_, fields, expected) => {
  await forge(fields);
  expect(await faults()).toContainEqual(expected);
});

test('a missing version is a fault, until compaction could have removed it', async () => {
  expect(await faults(withoutVersions(2))).toEqual(['A version: web has version 3 after 1']);
  expect(await faults(withoutVersions(1, 2))).toEqual(['A version: web has version 3 after 0']);
  sandbox.clock.wallMs += 7 * DAY_MS;
  expect(await faults(withoutVersions(1, 2))).toEqual([]);
  expect(await faults(withoutVersions(3))).toEqual(['A version: web ends at version 2, but the live state has 3']);
});
