import { benchAuctions, FULL_LOAD } from '../auctions';
import { POLICIES, runBuffer } from '../buffer';
import { marketOf } from '../buffer-market';
import { benchConnector } from '../connector';
import { amount, type Figure } from '../harness/figures';
import { type Suite, scaled } from '../harness/suite';
import { benchImport } from '../import';

const importing: Suite = {
  name: 'import',
  title: 'Importing a shuffled file into the embedded log',
  async run(options) {
    const rows = scaled(1_000_000, options);
    const results = {
      small: await benchImport(Math.ceil(rows / 100), 'csv'),
      csv: await benchImport(rows, 'csv'),
      xlsx: await benchImport(rows, 'xlsx'),
      large: await benchImport(10 * rows, 'csv'),
    };
    const budgeted = (format: 'csv' | 'xlsx'): Figure[] => [
      { label: `${amount(rows)} rows of ${format}`, unit: 's', value: results[format].seconds, atMost: 20 },
      { label: 'Its peak memory', unit: 'MB', value: results[format].peakMb, atMost: 300 },
    ];
    const { small, csv, large } = results;
    return [
      { label: `${amount(small.rows)} rows of csv`, unit: 's', value: small.seconds },
      ...budgeted('csv'),
      ...budgeted('xlsx'),
      {
        label: `${amount(large.rows)} rows of csv, against a tenth of them`,
        unit: '×',
        value: large.seconds / csv.seconds,
        atMost: 12,
      },
      { label: 'Its peak memory', unit: 'MB', value: large.peakMb },
    ];
  },
};

const connector: Suite = {
  name: 'connector',
  title: "A connector's first load, to a channel that answers at once",
  async run(options) {
    const figures = [];
    for (const skus of [scaled(10_000, options), scaled(1_000_000, options)]) {
      const { figuresPerSecond, restartSeconds } = await benchConnector(skus, 'kafka');
      figures.push({ label: `${amount(skus)} SKUs`, unit: '/s', value: figuresPerSecond });
      figures.push({ label: 'Restarting after it', unit: 's', value: restartSeconds });
    }
    return figures;
  },
};

const auctions: Suite = {
  name: 'auctions',
  title: 'Lots that end in the same second, from their end to the last settlement',
  async run(options) {
    const lots = scaled(FULL_LOAD.lots, options);
    const timed = async (size: number, kill: boolean) => {
      const leadMs = Math.max(5000, (FULL_LOAD.leadMs * size) / FULL_LOAD.lots);
      const load = { ...FULL_LOAD, lots: size, hotLots: Math.ceil(size / 100), leadMs, kill };
      return (await benchAuctions(load)).allSettledMs / 1000;
    };
    const few = scaled(100, options);
    return [
      { label: `${amount(few)} lots`, unit: 's', value: await timed(few, false) },
      { label: `${amount(lots)} lots`, unit: 's', value: await timed(lots, false), atMost: 10 },
      { label: 'The same, with `kill -9` after the first settlement', unit: 's', value: await timed(lots, true) },
    ];
  },
};

const CONFLICT_GOALS = { none: { atLeast: 1 }, measured: { atMost: 0.3 } };

const buffer: Suite = {
  name: 'buffer',
  title: 'Buffers, against simulated marketplaces',
  async run(options) {
    const market = marketOf(1, scaled(120, options, 5) * 60_000);
    const figures = [];
    for (const [name, policy] of Object.entries(POLICIES)) {
      const { conflictPercent, unitsKeptOff, sold } = await runBuffer(policy, market);
      figures.push({ label: `Conflict rate, ${name}`, unit: '%', value: conflictPercent, ...CONFLICT_GOALS[name] });
      figures.push({ label: `Units kept off sale, ${name}`, unit: '', value: unitsKeptOff });
      figures.push({ label: `Units sold, ${name}`, unit: '', value: sold });
    }
    return figures;
  },
};

export const parts = [importing, connector, auctions, buffer];
