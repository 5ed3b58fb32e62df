import { readAll } from '../../runtime/log/read';
import { IDLE_AFTER_MS } from '../../runtime/processor/partition';
import { Sandbox } from '../../sandbox/sandbox';
import { at, BASE_SETTINGS, count } from '../support/scenario';

async function journalBytes({ connection }) {
  let bytes = 0;
  for await (const { records } of readAll(connection, 'ledger.journal', 0)) {
    for (const { value } of records) bytes += value.length;
  }
  return bytes;
}

test('a journal that was not worth trimming under load is trimmed in the idle after it', async () => {
  const limits = { minTrimBytes: 2 ** 20, batchWork: 100 };
  const shop = await Sandbox.start({ settings: BASE_SETTINGS, now: Date.parse(at('23:00')), partitions: 1, limits });
  try {
    for (const hour of [10, 11, 12, 13, 14, 15]) {
      await shop.send(...Array.from({ length: 800 }, (_, n) => count(`S${n}`, hour, `${hour}:00`)));
    }
    const loaded = await shop.run(journalBytes(shop));
    await shop.clock.advance(2 * IDLE_AFTER_MS);
    expect(await shop.run(journalBytes(shop))).toBeLessThan(loaded / 3);
  } finally {
    await shop.close();
  }
});
