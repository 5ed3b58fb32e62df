import fc from 'fast-check';
import { verify } from '../../client/admin/verify';
import { shops } from '../stock/shop';
import { at, catalog, count, kit, move } from '../support/scenario';

const SEED = Number(process.env.SEED ?? 20260302);
const CATALOGUES = 60;
const SKUS = 7;
const open = shops();

const minute = (n) => new Date(Date.parse(at('00:00')) + n * 60_000).toISOString();

/** A SKU names only those below it, so that no mixture of old and new records has a cycle. The first two have stock. */
function recordFor(sku) {
  const plain = fc.record({ backorderLimit: fc.constantFrom(0, 0, 4) });
  const untracked = fc.constant({ tracked: false });
  if (sku < 2) return fc.oneof({ arbitrary: plain, weight: 4 }, { arbitrary: untracked, weight: 1 });
  const below = fc.nat(sku - 1);
  const parts = fc.array(fc.tuple(below, fc.integer({ min: 1, max: 3 })), { minLength: 1, maxLength: 3 });
  return fc.oneof(plain, fc.record({ parts }), fc.record({ parts }), fc.record({ sameAs: below }), untracked);
}

const each = (make) => fc.tuple(...Array.from({ length: SKUS }, (_, sku) => make(sku)));

const catalogue = fc
  .record({
    records: each((sku) => fc.array(recordFor(sku), { minLength: 1, maxLength: 3 })),
    stock: each(() => fc.record({ counted: fc.nat(200), delta: fc.constantFrom(-20, -1, 7) })),
  })
  .chain(({ records, stock }) => {
    // What a name's own stock becomes is for the tests of names, so a SKU that is ever one has none here.
    const shelves = stock.map((shelf, sku) => (records[sku].some((record) => 'sameAs' in record) ? null : shelf));
    const facts = [
      ...records.flatMap((versions, sku) => versions.map((record, time) => ({ sku, record, time }))),
      ...shelves.flatMap((shelf, sku) =>
        shelf
          ? [
              { sku, counted: shelf.counted },
              { sku, delta: shelf.delta },
            ]
          : [],
      ),
    ];
    const arrivals = fc
      .subarray(facts, { maxLength: 4 })
      .chain((repeats) => fc.shuffledSubarray([...facts, ...repeats], { minLength: facts.length + repeats.length }));
    return fc.record({
      newest: fc.constant(records.map((all) => all.at(-1))),
      shelves: fc.constant(shelves),
      arrivals,
    });
  });

/** The stocked SKUs in one of a SKU, once for each unit. */
function contents(newest, sku) {
  const { parts, sameAs, tracked } = newest[sku];
  if (parts) return parts.flatMap(([part, quantity]) => Array(quantity).fill(contents(newest, part)).flat());
  if (sameAs !== undefined) return contents(newest, sameAs);
  return tracked === false ? [] : [sku];
}

/** Puts kits together one at a time, from what is left after a buffer of 1, until a part runs out. */
function model({ newest, shelves }, sku) {
  const left = shelves.map((shelf, part) =>
    shelf ? shelf.counted + shelf.delta + (newest[part].backorderLimit ?? 0) - 1 : 0,
  );
  const needs = contents(newest, sku);
  let available = 0;
  while (needs.length > 0 && needs.every((part) => left[part]-- > 0)) available++;
  const shelf = 'backorderLimit' in newest[sku] && shelves[sku];
  return { available, onHand: shelf ? shelf.counted + shelf.delta : 0 };
}

function eventOf({ sku, record, time, counted, delta }, name) {
  if (counted !== undefined) return count(name(sku), counted, '01:00');
  if (delta !== undefined) return move('e', name(sku), delta, '02:00');
  const updatedAt = minute(time);
  if (record.parts)
    return kit(
      name(sku),
      record.parts.map(([part, quantity]) => [name(part), quantity]),
      { updatedAt },
    );
  return catalog(name(sku), { ...record, ...('sameAs' in record && { sameAs: name(record.sameAs) }), updatedAt });
}

test.each([1, 5])(`kits come out the same in any order, %d events at a time (seed ${SEED})`, async (together) => {
  const catalogues = fc.sample(catalogue, { seed: SEED + together, numRuns: CATALOGUES });
  const shop = await open({ staleCounts: 'rebase', buffer: { minUnits: 1, percent: 0, syncCover: 0 } }, 3);
  for (let step = 0; catalogues.some(({ arrivals }) => step < arrivals.length); step += together) {
    const events = catalogues.flatMap(({ arrivals }, index) =>
      arrivals.slice(step, step + together).map((fact) => eventOf(fact, (sku) => `C${index}-${sku}`)),
    );
    await shop.send(...events);
    if (step !== 15) continue;
    await shop.stopServices('ledger', 'skus');
    await shop.startServices('ledger', 'skus');
  }
  const { stock, deadLetters } = await shop.report();
  expect(deadLetters).toBe(0);
  for (const [index, facts] of catalogues.entries()) {
    const found = facts.newest
      .map((_, sku) => stock[`C${index}-${sku}`])
      .map((own) => ({ available: own.available.web, onHand: own.onHand }));
    expect({ facts, found }).toEqual({ facts, found: facts.newest.map((_, sku) => model(facts, sku)) });
  }
  expect((await shop.call(verify)).differences).toEqual([]);
});
