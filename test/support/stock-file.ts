import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { importFile } from '../../client/import/import-file';
import { parseSettings } from '../../domain/settings';
import { toUnits } from '../../runtime/codec/quantity';
import { openEmbeddedLog } from '../../runtime/log/embedded';
import { readAll } from '../../runtime/log/read';
import { systemClock } from '../../runtime/time/clock';
import { openWire } from '../../runtime/wire';
import { snapshotEnds, stockSnapshots } from '../../schemas/topics/inbound';

const dir = mkdtempSync(join(tmpdir(), 'import-'));
export const path = join(dir, 'stock');
const settings = parseSettings({ warehouses: { Leeds: {} }, channels: { web: { aliases: ['shop'] } } });
export const defaults = { columns: {}, settings, now: Date.now() };
afterAll(() => rmSync(dir, { recursive: true }));

/** Imports the content, or with null the file as it is, and reads back what reached the log. */
export async function send(content, options = {}, wrap = (log) => log) {
  if (content !== null) writeFileSync(path, content);
  const log = openEmbeddedLog({ file: null, prefix: '', clock: systemClock });
  const wire = openWire({ registryUrl: null, output: 'json', prefix: '' });
  const specs = [stockSnapshots, snapshotEnds].map(({ name }) => ({ name, partitions: 1, config: {} }));
  await log.ensureTopics(specs, { dryRun: false });
  const outcome = await importFile(path, { ...defaults, ...options }, { log: wrap(log), wire }).catch((error) => error);
  const read = async (topic) => {
    const values = [];
    for await (const { records } of readAll({ log, clock: systemClock }, topic.name, 0)) {
      values.push(...records.map((record) => wire.decoder(topic).decode(record)));
    }
    return values;
  };
  const counts = await read(stockSnapshots);
  const positions = counts.map(
    (c) => `${c.sku} ${c.warehouse}${c.channel ? `/${c.channel}` : ''} ${c.quantity && toUnits(c.quantity)}`,
  );
  return { outcome, counts, ends: await read(snapshotEnds), positions, problem: outcome.message };
}

export async function expectRefusal(content, options, message) {
  const { problem, counts, ends } = await send(content, options);
  expect({ problem, counts, ends }).toEqual({ problem: expect.stringContaining(message), counts: [], ends: [] });
}
