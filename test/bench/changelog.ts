import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pino from 'pino';
import { PackWriter } from '../../runtime/codec/pack';
import { ONE_UNIT } from '../../runtime/codec/quantity';
import { openEmbeddedLog } from '../../runtime/log/embedded';
import { Records, readBatches, sealBatches } from '../../runtime/log/record-batch';
import { systemClock } from '../../runtime/time/clock';
import { type LedgerEntry, ledgerChanges } from '../../schemas/topics/ledger-entry';
import { Projection } from '../../services/changelog/projection';
import { history, pastStock } from '../../services/changelog/questions';
import { series } from '../../services/changelog/series';

const PAGE_ENTRIES = 2000;
const START = 1_800_000_000_000;

/** Feeds one partition's file with entries spread evenly over some SKUs, and then asks about one of them. */
export async function benchChangelog(entries: number, skus: number) {
  const dir = mkdtempSync(join(tmpdir(), 'stockline-bench-'));
  const file = join(dir, 'history.sqlite');
  const log = openEmbeddedLog({ file: null, prefix: '', clock: systemClock });
  const projection = new Projection(
    { log, clock: systemClock, logger: pino() },
    file,
    { partition: 0, topicId: '' },
    () => Infinity,
  );
  try {
    let cpuMs = 0;
    for (let sent = 0; sent < entries; sent += PAGE_ENTRIES) {
      const page = pageOf(sent, skus, projection.position().offset);
      const before = process.cpuUsage();
      await projection.take(page);
      const { user, system } = process.cpuUsage(before);
      cpuMs += (user + system) / 1000;
    }
    const sku = 'SKU-0';
    const timed = (question: Parameters<Projection['ask']>[0]) =>
      Math.min(
        ...Array.from({ length: 5 }, () => {
          const start = performance.now();
          projection.ask(question);
          return performance.now() - start;
        }),
      );
    return {
      entriesPerCpuSecond: Math.round((entries / cpuMs) * 1000),
      historyMs: timed((source) =>
        history(source, { sku, order: 'newest', after: null, limit: 50, from: null, to: null }),
      ),
      seriesMs: timed((source) => series(source, { sku, from: null, to: null, points: 200 })),
      pastStockMs: timed((source) =>
        pastStock(source, sku, source.spans(sku), { by: 'occurredAt', time: START + entries / 2 }),
      ),
      bytesPerEntry: Math.round(statSync(file).size / entries),
      peakMb: Math.round(process.resourceUsage().maxRSS / 1024),
    };
  } finally {
    projection.close();
    await log.close();
    rmSync(dir, { recursive: true });
  }
}

function pageOf(first: number, skus: number, baseOffset: number) {
  const records = new Records();
  const pack = new PackWriter(ledgerChanges.codec, { source: '', settingsVersion: 0, formatLevel: 1 }, records);
  for (let i = first; i < first + PAGE_ENTRIES; i++) {
    const entry: LedgerEntry = {
      sku: `SKU-${(i * 7919) % skus}`,
      warehouse: 'main',
      channel: null,
      type: 'RESTOCK',
      quantity: ONE_UNIT,
      cause: 'increment',
      reference: `event-${i}`,
      reason: null,
      occurredAt: START + i,
      bookedAt: START + i,
    };
    pack.add(entry, 0, 0);
  }
  pack.seal();
  return readBatches(Buffer.concat(sealBatches(records, { baseOffset, timestamp: START })), baseOffset);
}
