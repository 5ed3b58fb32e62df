import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { readHalted } from '../../client/admin/status';
import { discardDeadLetters } from '../../client/dead-letters/dead-letters';
import { Records } from '../../runtime/log/record-batch';
import { IDLE_AFTER_MS } from '../../runtime/processor/partition';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { NEIGHBOUR, openHaltingShop, SICK, WELL } from '../support/halting-shop';
import { move } from '../support/scenario';

const live = { topic: 'ledger.live', partition: 0 };
const journal = { topic: 'ledger.journal', partition: 0 };
let rig: Awaited<ReturnType<typeof openHaltingShop>>;
afterEach(() => rig.close());

/** Each restock of one unit reaches the ledger in a record of its own. */
async function restock(...ids: number[]) {
  for (const id of ids) await rig.shop.send(move(`e${id}`, SICK, 1, '02:00'));
}
const endOf = async (at) => (await rig.log.bounds([at]))[0].end;
const dropCaches = () => rmSync(join(rig.folder, 'cache'), { recursive: true });

describe('an inbox', () => {
  const HARMS = {
    'is created again': () => rig.faults.recreateTopic(live.topic),
    'loses its tail': () => rig.faults.loseTail(live, 2),
    'loses unread messages from its head': async () => rig.log.trim([{ ...live, offset: await endOf(live) }]),
  };

  test.each([
    { harm: 'is created again', formatLevel: 2, sentSince: 1, cause: /deleted and created again/ },
    { harm: 'is created again', formatLevel: 1, sentSince: 1, cause: /read up to offset \d, but ends at 1/ },
    { harm: 'is created again', formatLevel: 1, sentSince: 8, cause: /another record at offset/ },
    { harm: 'loses its tail', formatLevel: 2, sentSince: 8, cause: /another record at offset/ },
    { harm: 'loses unread messages from its head', formatLevel: 2, sentSince: 1, cause: /lost its unread offsets/ },
  ])(
    'that $harm halts at level $formatLevel, $sentSince records later',
    async ({ harm, formatLevel, sentSince, cause }) => {
      rig = await openHaltingShop({ formatLevel });
      await restock(1, 2);
      const later = Array.from({ length: sentSince }, (_, n) => 4 + n);
      await rig.restart(async () => {
        await restock(3);
        await HARMS[harm]();
        await restock(...later);
      });
      const reasons = (await readHalted(rig.shop.connection)).map(({ reason }) => reason);
      expect(reasons[0]).toMatch(cause);
      expect(reasons[0]).toContain('--accept-lost-input');

      await rig.restart(undefined, { acceptLostInput: true });
      expect(await rig.onHand(SICK)).toBe(102 + sentSince);
      // The loss stays on record until the operator has made it good.
      await rig.restart();
      expect(new Set(await rig.differences())).toEqual(new Set(['lost']));
      await restock(1, 2, 3, ...later);
      await rig.shop.run(discardDeadLetters(rig.shop.connection, {}));
      expect([await rig.onHand(SICK), await rig.differences()]).toEqual([103 + sentSince, []]);
    },
  );

  test('that loses its tail under a running ledger halts only its partition, also after a restart', async () => {
    rig = await openHaltingShop();
    await restock(1, 2);
    await rig.faults.loseTail(live, 2);
    await restock(3, 4, 5);
    await rig.expectHalt(/ledger.live\/0 .* may be lost/);
    await rig.restart();
    await rig.expectHalt(/another record at offset/);
  });
});

describe('a journal', () => {
  const loseHead = async () => rig.log.trim([{ ...journal, offset: (await endOf(journal)) - 8 }]);

  test.each([
    { formatLevel: 2, cause: /lost its records before offset \d+: its rows begin at offset 0/ },
    { formatLevel: 1, cause: /lost its records before offset \d+: it has rows for 1 SKUs, and its totals count 2/ },
  ])('that lost its head halts at level $formatLevel, however often it restarts', async ({ formatLevel, cause }) => {
    rig = await openHaltingShop({ formatLevel, cached: true, limits: { cacheBytes: 0 } });
    await restock(1, 2, 3, 4);
    await rig.restart(() => loseHead().then(dropCaches));
    await rig.expectHalt(cause);
    await rig.restart(undefined, { acceptLostInput: true });
    await rig.expectHalt(cause);
  });

  test('that lost its head is mended from a cache that has every row', async () => {
    rig = await openHaltingShop({ cached: true, limits: { cacheBytes: 0 } });
    await restock(1, 2, 3, 4);
    await rig.restart(loseHead);
    await rig.restart(dropCaches);
    expect([await rig.onHand(SICK), await rig.onHand(NEIGHBOUR), await rig.differences()]).toEqual([104, 100, []]);
  });

  test.each([1, 2])('that compaction has trimmed restores at level %d', async (formatLevel) => {
    rig = await openHaltingShop({ formatLevel, limits: { minTrimBytes: 100 } });
    await restock(1, 2);
    await rig.shop.clock.advance(2 * IDLE_AFTER_MS);
    expect((await rig.log.bounds([journal]))[0].start).toBeGreaterThan(0);
    await rig.restart();
    expect([await rig.onHand(SICK), await rig.onHand(NEIGHBOUR), await rig.differences()]).toEqual([102, 100, []]);
  });

  test.each([
    { when: 'stopped', cause: /lost its tail: it ends at commit \d+, and had \d+/ },
    { when: 'running', cause: /has lost (its records from offset|commits)/ },
  ])('that lost its tail while its service was $when halts', async ({ when, cause }) => {
    rig = await openHaltingShop({ cached: true, limits: { cacheBytes: 0 } });
    await restock(1);
    const end = await endOf(journal);
    await restock(2, 3);
    const loseTail = async () => rig.faults.loseTail(journal, (await endOf(journal)) - end);
    await (when === 'stopped' ? rig.restart(loseTail) : loseTail().then(() => restock(4)));
    await rig.expectHalt(cause);
    await rig.restart();
    await rig.expectHalt(cause);
  });

  test('that was created again halts, and a backup brings back all that the input topics still have', async () => {
    rig = await openHaltingShop();
    const { shop, faults } = rig;
    const [services, file] = [await loadServices(SERVICE_NAMES), join(rig.folder, 'stock.backup')];
    await restock(1);
    await shop.run(backup(shop.connection, services, file, 60_000));
    await restock(2, 3);
    await rig.restart(() => faults.recreateTopic(journal.topic));
    expect((await readHalted(shop.connection)).map(({ reason }) => reason)).toEqual(
      Array(2).fill(expect.stringMatching(/holds no commit.*Restore a backup/)),
    );

    const running = [...shop.hosts.keys()];
    await shop.stopServices(...running);
    for (const { name } of services.filter(({ processor }) => processor)) await faults.recreateTopic(`${name}.journal`);
    await faults.recreateTopic('ledger.changes');
    await shop.run(restore(shop.connection, services, file, null));
    await shop.startServices(...running);
    await rig.restart();
    expect([await rig.onHand(SICK), await rig.onHand(WELL), await rig.differences()]).toEqual([103, 100, []]);

    await faults.recreateTopic('auction.settlements');
    expect(await rig.differences()).toEqual(['lost']);
  });

  test('is read to its true end, whatever a former leader says, so no version is published twice', async () => {
    rig = await openHaltingShop();
    const { bounds } = rig.log;
    const [stale] = await bounds([journal]);
    await restock(1, 2);
    rig.log.bounds = async (all) =>
      (await bounds(all)).map((real, n) => (all[n].topic === journal.topic && all[n].partition === 0 ? stale : real));
    await rig.restart();
    await restock(3);
    expect([await rig.onHand(SICK), await rig.differences()]).toEqual([103, []]);
  });
});

test('a cache that holds commits which its journal never had is not used', async () => {
  rig = await openHaltingShop({ cached: true, limits: { cacheBytes: 0 } });
  const other = await openHaltingShop({ cached: true, limits: { cacheBytes: 0 } });
  await other.shop.send(move('elsewhere', NEIGHBOUR, 50, '02:00'));
  await other.shop.stopServices('ledger');
  await restock(1, 2, 3);
  await rig.restart(() =>
    cpSync(join(other.folder, 'cache', 'ledger'), join(rig.folder, 'cache', 'ledger'), { recursive: true }),
  );
  await other.close();
  expect([await rig.onHand(SICK), await rig.onHand(NEIGHBOUR), await rig.differences()]).toEqual([103, 100, []]);
});

test('an owner that is overtaken while it restores does not take the progress of the next for a loss', async () => {
  rig = await openHaltingShop();
  const { log } = rig;
  const { openWriter, committedOffsets } = log;
  const ids = [];
  log.openWriter = (id) => openWriter(ids[ids.push(id) - 1]);
  await rig.restart(() => {
    log.committedOffsets = async (group, all) => {
      const stored = await committedOffsets(group, all);
      if (group !== 'stockline-ledger') return stored;
      log.committedOffsets = committedOffsets;
      await openWriter(ids[0]);
      return stored.map((it) => ({ ...it, metadata: it.metadata.replace(/\d+/, '999') }));
    };
  });
  expect([await readHalted(rig.shop.connection), await rig.onHand(SICK)]).toEqual([[], 100]);
});

test('an owner whose claim was lost with its topic is still fenced', async () => {
  rig = await openHaltingShop();
  const { openWriter } = rig.log;
  const writers = [];
  rig.log.openWriter = async (id) => writers[writers.push(await openWriter(id)) - 1];
  await rig.restart();
  await rig.restart(() => rig.faults.recreateTopic('ledger.owners'));
  const late = writers[0].commit([{ ...journal, records: new Records().add('_progress', Buffer.of(1)) }]);
  await expect(late).rejects.toMatchObject({ code: 'fenced' });
  expect(await rig.onHand(SICK)).toBe(100);
});

test.each([
  ['ledger.changes', 'entries'],
  ['availability.web', 'version'],
])('the ledger trades on when %s is created again, and verify finds the loss', async (topic, check) => {
  rig = await openHaltingShop();
  await rig.faults.recreateTopic(topic);
  await restock(1);
  expect(await rig.onHand(SICK)).toBe(101);
  expect(await rig.differences()).toContain(check);
});
