import { execFileSync } from 'node:child_process';
import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { writeWorkbook } from '../support/workbook';

const STOCKLINE = join(__dirname, '../../dist/cli/main.js');
const HEADER = ['SKU', 'Warehouse', 'Bin', 'Quantity'];
const PLACES = ['north', 'south', 'A-1', 'A-2'];
/** Makes the command report its own use of the machine as it exits. */
const REPORT_USAGE = `data:text/javascript,process.on('exit', () => console.log(JSON.stringify(process.resourceUsage())))`;

export type ImportResult = { rows: number; seconds: number; cpuSeconds: number; peakMb: number };

/**
 * Times the built `stockline import --complete` on a file in no order, in which one position in ten has two bins.
 * It sends to a new embedded log, or to the deployment that `env` names, whose topics must exist.
 */
export async function benchImport(
  rows: number,
  format: 'csv' | 'xlsx',
  env?: NodeJS.ProcessEnv,
): Promise<ImportResult> {
  const dir = mkdtempSync(join(tmpdir(), 'stockline-bench-'));
  const stockline = (...args: string[]) =>
    execFileSync(process.execPath, ['--import', REPORT_USAGE, STOCKLINE, ...args], {
      cwd: dir,
      env: env ?? {},
      stdio: 'pipe',
    });
  try {
    const file = join(dir, `stock.${format}`);
    await (format === 'csv' ? writeCsv(file, rows) : writeXlsx(file, rows));
    if (!env) stockline('apply');
    const start = performance.now();
    const lines = String(stockline('import', file, '--complete', '--json'))
      .trim()
      .split('\n');
    const seconds = (performance.now() - start) / 1000;
    const usage: NodeJS.ResourceUsage = JSON.parse(lines.pop() ?? '');
    const { units } = JSON.parse(lines.join(''));
    if (units !== rows * 3) throw new Error(`the import sent ${units} units of ${rows * 3}`);
    const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
    return { rows, seconds, cpuSeconds, peakMb: Math.round(usage.maxRSS / 1024) };
  } finally {
    rmSync(dir, { recursive: true });
  }
}

const skuOf = (number: number) => `SKU-${String(number).padStart(8, '0')}`;

/** Each row's SKU number, and its warehouse and bin as indexes of `PLACES`. */
function* shuffled(rows: number): Generator<[sku: number, warehouse: number, bin: number]> {
  for (let i = 0; i < rows; i++) {
    const row = (i * 1_000_003) % rows;
    const sku = row % 11 === 10 ? row - 1 : row;
    yield [sku, sku % 2, sku === row ? 2 : 3];
  }
}

async function writeCsv(file: string, rows: number): Promise<void> {
  await pipeline(function* () {
    let piece = `${HEADER}\n`;
    for (const [sku, warehouse, bin] of shuffled(rows)) {
      piece += `${skuOf(sku)},${PLACES[warehouse]},${PLACES[bin]},3\n`;
      if (piece.length < 65_536) continue;
      yield piece;
      piece = '';
    }
    yield piece;
  }, createWriteStream(file));
}

/** As Excel writes it: every text is a shared string, numbered in the order of first use. */
async function writeXlsx(file: string, rows: number): Promise<void> {
  const shared = (reference: string, id: number) => `<c r="${reference}" t="s"><v>${id}</v></c>`;
  function* strings() {
    for (const text of [...PLACES, ...HEADER]) yield `<si><t>${text}</t></si>`;
    for (const [sku] of shuffled(rows)) yield `<si><t>${skuOf(sku)}</t></si>`;
  }
  function* sheet() {
    yield `<row r="1">${[...'ABCD'].map((column, i) => shared(`${column}1`, PLACES.length + i)).join('')}</row>`;
    let line = 1;
    for (const [, warehouse, bin] of shuffled(rows)) {
      const sku = shared(`A${++line}`, PLACES.length + HEADER.length + line - 2);
      const place = shared(`B${line}`, warehouse) + shared(`C${line}`, bin);
      yield `<row r="${line}">${sku}${place}<c r="D${line}"><v>3</v></c></row>`;
    }
  }
  await writeWorkbook(file, [{ name: 'Stock', rows: sheet() }], strings());
}
