import fc from 'fast-check';
import { verify } from '../../client/admin/verify';
import { explainQuery } from '../../schemas/queries/ledger';
import { at, count, move } from '../support/scenario';
import { shops } from './shop';

const SEED = Number(process.env.SEED ?? 20260302);
const HISTORIES = 150;
const open = shops();

const minute = (n) => new Date(Date.parse(at('00:00')) + n * 60_000).toISOString();

/** Long enough that movements and count times leave the row. Counts have distinct times; movements may share them. */
const history = fc
  .record({
    counts: fc.uniqueArray(fc.record({ time: fc.nat(60), quantity: fc.nat(200) }), {
      selector: (it) => it.time,
      maxLength: 12,
      size: 'max',
    }),
    moves: fc.array(fc.record({ time: fc.nat(70), delta: fc.constantFrom(-9, -2, -1, 1, 3, 20) }), {
      minLength: 1,
      maxLength: 16,
      size: 'max',
    }),
  })
  .chain(({ counts, moves }) => {
    const facts = [...counts, ...moves.map((it, id) => ({ ...it, id }))];
    const arrivals = fc.subarray(facts, { maxLength: Math.min(4, facts.length) }).chain((repeats) => {
      const all = [...facts, ...repeats];
      return fc.oneof(
        fc.shuffledSubarray(all, { minLength: all.length }),
        fc.constant([...counts.toSorted((a, b) => a.time - b.time), ...all]),
      );
    });
    return fc.record({ counts: fc.constant(counts), moves: fc.constant(moves), arrivals });
  });

/** The shelf at a time, from the facts alone: the last count by then, and what moved after it. */
function shelfAt({ counts, moves }, time) {
  const last = counts.filter((it) => it.time <= time).sort((a, b) => b.time - a.time)[0] ?? { time: -1, quantity: 0 };
  return moves
    .filter((it) => it.time > last.time && it.time <= time)
    .reduce((sum, it) => sum + it.delta, last.quantity);
}

/** Each history has a SKU of its own, and its next event is sent only when the last has settled. */
async function play(staleCounts, histories) {
  const shop = await open({ staleCounts });
  for (let step = 0; histories.some(({ arrivals }) => step < arrivals.length); step++) {
    const events = histories.flatMap(({ arrivals: { [step]: fact } }, index) => {
      if (!fact) return [];
      return 'delta' in fact
        ? move(`e${fact.id}`, `S${index}`, fact.delta, minute(fact.time))
        : count(`S${index}`, fact.quantity, minute(fact.time));
    });
    await shop.send(...events);
    if (step === 12) {
      await shop.stopServices('ledger');
      await shop.startServices('ledger');
    }
  }
  expect((await shop.call(verify)).differences).toEqual([]);
  return shop;
}

const histories = fc.sample(history, { seed: SEED, numRuns: HISTORIES });

test(`by default the implied level is the shelf, and no more is ever left on offer (seed ${SEED})`, async () => {
  const shop = await play('discard', histories);
  let withheld = 0;
  for (const [index, facts] of histories.entries()) {
    const sku = `S${index}`;
    const { positions, channels } = await shop.run(shop.connection.queries.ask(explainQuery, sku, { sku }));
    const shelf = shelfAt(facts, Infinity);
    const available = Math.max(0, Math.min(shelf, positions[0].onHand));
    expect({ facts, implied: positions[0].implied, available: channels[0].available }).toEqual({
      facts,
      implied: shelf,
      available,
    });
    withheld += positions[0].withheld;
  }
  expect(withheld).toBeGreaterThan(0);
});

test(`with rebase the entries give the shelf at every time, by the counts that were accepted (seed ${SEED})`, async () => {
  const shop = await play('rebase', histories);
  const entries = await shop.values('ledger.changes');
  const { stock, deadLetters } = await shop.report();
  expect(deadLetters).toBe(0);
  for (const [index, facts] of histories.entries()) {
    const own = entries.filter(({ sku }) => sku === `S${index}`);
    const arrived = facts.arrivals.filter((fact) => 'quantity' in fact);
    const counts = arrived.filter((fact, place) => arrived.slice(0, place).every(({ time }) => time < fact.time));
    const times = Array.from({ length: 71 }, (_, time) => time);
    const booked = times.map((time) =>
      own.reduce(
        (sum, entry) => sum + (Date.parse(entry.occurredAt) <= Date.parse(minute(time)) ? entry.quantity : 0),
        0,
      ),
    );
    expect({ facts, booked }).toEqual({ facts, booked: times.map((time) => shelfAt({ ...facts, counts }, time)) });
    expect(stock[`S${index}`].onHand).toBe(shelfAt(facts, Infinity));
  }
});
