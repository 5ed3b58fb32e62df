import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apply } from '../../client/admin/apply';
import { restore } from '../../client/admin/backup/restore';
import { verify } from '../../client/admin/verify';
import { stockPage } from '../../client/queries/stock';
import { sumUnits } from '../../domain/sum';
import { statefulOf } from '../../runtime/backup/save-rows';
import { ByteReader, ByteWriter } from '../../runtime/codec/bytes';
import { codec } from '../../runtime/codec/codec';
import { FORMAT_LEVEL } from '../../runtime/codec/format-level';
import { partitionsOf } from '../../runtime/log/partitions';
import { readAll } from '../../runtime/log/read';
import { readLag } from '../../runtime/stages/catch-up';
import { Sandbox } from '../../sandbox/sandbox';
import { IN_TRANSIT } from '../../schemas/queries/reports';
import { INBOXES } from '../../schemas/topics';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { reportOn } from '../reports/reporting';
import { EVENING, secondHalf, standing } from '../support/trading-day';
import { CURRENT, FIXTURES, RELEASED, unpackData } from './fixture-files';
import { fingerprints, shapeAt, storedShapes } from './stored-shapes';

const ADVICE = `A stored shape may only gain cases and symbols at its end, and a table may not be renamed or dropped.
For any other change, use "added" or "changed" with a new format level: see "Stored formats" in CONTRIBUTING.md.
If the fixtures are those of a version that has not been released, run "make fixtures" instead.`;

/** Fields are stored by position, so they may be renamed. These are the names that older fixtures have for them. */
const RENAMED = {
  bellAt: 'biddingEndedAt',
  claimed: 'fired',
  claim: 'request',
  listing: 'terms',
  surplus: 'discrepancy',
  marks: 'namedBy',
  offers: 'published',
  slots: 'channels',
  offerSettings: 'publishedUnder',
  claims: 'requests',
  nextClaim: 'nextRequest',
  claimAnswered: 'requestAnswered',
};
const renamed = (sample) =>
  sample.replace(/"(\w+)"/g, (quoted, name) => (Object.hasOwn(RENAMED, name) ? `"${RENAMED[name]}"` : quoted));

const read = (folder, name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

function sandboxOn(fixture?: string) {
  const dataDir = mkdtempSync(join(tmpdir(), 'stockline-formats-'));
  if (fixture) unpackData(join(fixture, 'data'), dataDir);
  const sandbox = new Sandbox({ now: EVENING, dataDir });
  cleanUps.push(
    () => rmSync(dataDir, { recursive: true }),
    () => sandbox.close(),
  );
  return sandbox;
}

async function tradeOn(sandbox) {
  await sandbox.startAll();
  await secondHalf(sandbox);
  expect((await sandbox.run(verify(sandbox.connection))).differences).toEqual([]);
  const { total, warehouses } = await reportOn(sandbox, 'stock', { from: 0 });
  const inTransit = warehouses.find(({ warehouse }) => warehouse === IN_TRANSIT)?.closing ?? 0;
  const { stock } = await sandbox.run(stockPage(sandbox.connection, { limit: 500 }));
  expect(total.closing).toBe(sumUnits([...stock, { onHand: inTransit }], ({ onHand }) => onHand));
  return standing(sandbox);
}

describe.each(readdirSync(FIXTURES))('what release %s stored', (release) => {
  const fixture = join(FIXTURES, release);
  const level = RELEASED[release] ?? FORMAT_LEVEL;

  test('every row and message reads as it was written, and is written the same way at its format level', async () => {
    const shapes = await storedShapes();
    const reads = (name, sample) => {
      const bytes = Buffer.from(sample.split(' ')[0], 'hex');
      try {
        const then = codec(shapeAt(shapes[name], level)).read(new ByteReader(bytes));
        const [current, out] = [codec(shapes[name]), new ByteWriter()];
        current.write(out, current.read(new ByteReader(bytes), level), level);
        return renamed(sample) === renamed(`${out.view().toString('hex')} ${JSON.stringify(then)}`);
      } catch {
        return false;
      }
    };
    const broken = Object.entries<string[]>(read(fixture, 'shapes.json'))
      // The changelog's file is built again when its own format is raised, and is never read by another.
      .filter(([name]) => name !== 'changelog span')
      .filter(([name, samples]) => !samples.every((sample) => reads(name, sample)))
      .map(([name]) => name);
    expect(broken.length === 0 ? '' : `These have changed: ${broken.join(', ')}.\n${ADVICE}`).toBe('');
  });

  test('its data directory opens, and trading carries on', async () => {
    const sandbox = sandboxOn(fixture);
    await sandbox.run(apply(sandbox.connection, null));
    expect(await tradeOn(sandbox)).toEqual(read(fixture, 'expected.json').data);
  });

  test('its backup restores, and trading carries on', async () => {
    const sandbox = sandboxOn();
    await sandbox.run(restore(sandbox.connection, await loadServices(SERVICE_NAMES), join(fixture, 'stock.backup'), 3));
    expect(await tradeOn(sandbox)).toEqual(read(fixture, 'expected.json').backup);
  });
});

describe('the fixtures of this release, which "make fixtures" writes', () => {
  test('pin every stored shape', async () => {
    const pinned = read(CURRENT, 'shapes.json');
    const unpinned = Object.entries(await fingerprints()).filter(([name, now]) => String(now) !== String(pinned[name]));
    expect(unpinned.map(([name]) => name)).toEqual([]);
  });

  test('use every table, and have unread messages in every inbox', async () => {
    const sandbox = sandboxOn(CURRENT);
    const { connection } = sandbox;
    const unused = [];
    for (const { name, processor } of statefulOf(await loadServices(SERVICE_NAMES))) {
      const used = new Set();
      for (let partition = 0; partition < (await partitionsOf(connection.log, `${name}.journal`)); partition++) {
        const gather = async () => {
          for await (const { records } of readAll(connection, `${name}.journal`, partition)) {
            for (const { key } of records) used.add(String(key));
          }
        };
        await sandbox.run(gather());
      }
      unused.push(...processor.tables.filter((table) => !used.has(table.name)).map((table) => `${name}/${table.name}`));
    }
    // Only a restore in place writes this one.
    expect(unused).toEqual(['orders/replayed_rejection']);
    const unread = (await readLag(connection.log, INBOXES)).filter(({ behind }) => behind > 0);
    expect(new Set(unread.map(({ topic }) => topic))).toEqual(new Set(INBOXES.map(({ name }) => name)));
  });
});
