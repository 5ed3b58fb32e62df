import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { PackWriter } from '../../../runtime/codec/pack';
import { ONE_UNIT } from '../../../runtime/codec/quantity';
import { partitionFor } from '../../../runtime/log/partitioner';
import { Records } from '../../../runtime/log/record-batch';
import { progressQuery } from '../../../schemas/queries/changelog';
import { type LedgerEntry, ledgerChanges } from '../../../schemas/topics/ledger-entry';
import { SERVICE_NAMES } from '../../../services/hosting';
import { BIN } from '../../support/deployment';
import { amount, type Figure, secondsOf } from '../harness/figures';
import { p99Ms, probe, probeFor } from '../harness/probe';
import { Rig } from '../harness/rig';
import { note, type Options, type Suite, scaled } from '../harness/suite';
import { cpuSeconds, peakMb } from '../harness/usage';
import { processOf } from './million';

const MONTH = '2026-03';
const START = Date.parse(`${MONTH}-01T00:00Z`);
const ROUND_MS = 3 * 86_400_000;
const ENTRIES_PER_WRITE = 50_000;
const PROBING = { perSecond: 200 };

const sale = (quantity: number) =>
  [
    ['RESERVE', 'order', quantity, null],
    ['FULFILL', 'order', quantity, null],
  ] as const;
/** What happens to every SKU in the month. It leaves each with 100 units. */
const ROUNDS = [
  ['ADJUST', 'count', 90, 'counted'],
  ...sale(2),
  ['RESTOCK', 'increment', 20, null],
  ...sale(1),
  ['ADJUST', 'increment', -1, 'damaged'],
  ...sale(5),
  ['ADJUST', 'count', -1, 'counted'],
] as const;

/** The entries are written as the ledger writes them, in no order of SKUs, so that the month need not be lived through. */
async function writeMonth({ connection, partitions }: Rig, skus: number): Promise<void> {
  const header = { source: '', settingsVersion: 0, formatLevel: 2 };
  for (const [round, [type, cause, units, reason]] of ROUNDS.entries()) {
    for (let first = 0; first < skus; first += ENTRIES_PER_WRITE) {
      const writes = Array.from({ length: partitions }, (_, partition) => {
        const records = new Records();
        return {
          topic: ledgerChanges.name,
          partition,
          records,
          pack: new PackWriter(ledgerChanges.codec, header, records),
        };
      });
      for (let index = first; index < Math.min(skus, first + ENTRIES_PER_WRITE); index++) {
        const sku = `ITEM-${(index * 7919 + round) % skus}`;
        const bookedAt = START + round * ROUND_MS + index;
        const [quantity, reference, occurredAt] = [units * ONE_UNIT, `web/${round}-${index}`, bookedAt];
        const entry: LedgerEntry = {
          sku,
          warehouse: 'w1',
          channel: null,
          type,
          quantity,
          cause,
          reference,
          reason,
          occurredAt,
          bookedAt,
        };
        writes[partitionFor(sku, partitions)].pack.add(entry, 0, 0);
      }
      for (const { pack } of writes) pack.seal();
      await connection.log.append(writes.filter(({ records }) => records.count > 0));
    }
  }
}

/** Runs the command, and keeps only how many lines it printed, and what it used. */
async function runReport(rig: Rig, ...args: string[]) {
  const { variables } = rig.side;
  const child = spawn(process.execPath, [BIN, 'report', ...args, '--month', MONTH], {
    env: variables,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const used = { lines: 0, tail: '', cpu: 0, mb: 0 };
  child.stdout.on('data', (chunk: Buffer) => {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) used.lines++;
    used.tail = chunk.subarray(-200).toString();
  });
  const watch = setInterval(() => {
    used.cpu = Math.max(used.cpu, cpuSeconds([child.pid]));
    used.mb = Math.max(used.mb, peakMb([child.pid]));
  }, 100);
  const [code] = await once(child, 'close').finally(() => clearInterval(watch));
  assert.equal(code, 0);
  return used;
}

/** The longest that the changelog's thread kept a question waiting, as it would a heartbeat. */
async function longestWaitMs({ connection }: Rig, work: () => Promise<unknown>): Promise<number> {
  let [longest, done] = [0, false];
  const working = work().finally(() => (done = true));
  while (!done) {
    longest = Math.max(longest, await secondsOf(() => connection.queries.askPartition(progressQuery, 0, {})));
    await Promise.race([working, sleep(50)]);
  }
  return longest * 1000;
}

async function run(options: Options, rig: Rig): Promise<Figure[]> {
  const skus = scaled(1_000_000, options);
  const changelog = [processOf(rig, 'changelog').child.pid];
  const cpuAtStart = cpuSeconds(changelog);
  await writeMonth(rig, skus);
  await rig.side.settle(600_000);
  const entries = skus * ROUNDS.length;
  const figures: Figure[] = [
    {
      label: `The changelog's CPU for each of ${amount(entries)} entries`,
      unit: 'µs',
      value: ((cpuSeconds(changelog) - cpuAtStart) / entries) * 1e6,
    },
  ];
  note('the month is in the changelog');
  const timed = async (label: string, args: string[], check: (used) => void) => {
    const before = cpuSeconds(changelog);
    let used;
    const value = await secondsOf(async () => (used = await runReport(rig, ...args)));
    check(used);
    figures.push(
      { label, unit: 's', value, atMost: 10 },
      { label: `${label}: the changelog's CPU`, unit: 's', value: cpuSeconds(changelog) - before },
      { label: `${label}: the command's CPU`, unit: 's', value: used.cpu },
    );
    return used;
  };
  await timed('Totals', ['--totals'], ({ tail }) => assert(tail.endsWith(`,${100 * skus}\n`), tail));
  const { mb } = await timed(`CSV of ${amount(skus)} SKUs`, ['--csv'], ({ lines }) => assert.equal(lines, skus + 1));
  await timed('The greatest shrinkage', ['shrinkage', '--table'], ({ tail }) =>
    assert(tail.includes(skus.toLocaleString('en')), tail),
  );

  const quiet = await probeFor(rig, scaled(5000, options, 1000), PROBING);
  let waitMs = 0;
  const busy = await probe(
    rig,
    async () => (waitMs = await longestWaitMs(rig, () => runReport(rig, '--csv'))),
    PROBING,
  );
  return [
    ...figures,
    { label: "An increment's P99, with no report", unit: 'ms', value: p99Ms(quiet) },
    { label: "An increment's P99, during the CSV", unit: 'ms', value: p99Ms(busy) },
    { label: "The changelog's longest pause, during the CSV", unit: 'ms', value: waitMs },
    { label: 'Peak memory of the changelog', unit: 'MB', value: peakMb(changelog) },
    { label: 'Peak memory of the command', unit: 'MB', value: mb },
  ];
}

export const reports: Suite = {
  name: 'reports',
  title: "A month's report",
  async setUp(options) {
    const others = SERVICE_NAMES.filter((name) => name !== 'changelog');
    const rig = await Rig.stockline(options, { skus: 0 }, [others, ['changelog']]);
    await rig.warmUp();
    return rig;
  },
  run,
};
