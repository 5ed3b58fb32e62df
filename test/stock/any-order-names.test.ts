import fc from 'fast-check';
import { verify } from '../../client/admin/verify';
import { at, catalog, count, move, order } from '../support/scenario';
import { shops } from './shop';

const SEED = Number(process.env.SEED ?? 20260302);
const HISTORIES = Number(process.env.HISTORIES ?? 60);
const WAREHOUSES = ['w1', 'w2'];
const open = shops();

const minute = (n) => new Date(Date.parse(at('00:00')) + n * 60_000).toISOString();
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const some = (fields, maxLength) => fc.array(fc.record(fields), { maxLength, size: 'max' });
const name = fc.constantFrom('a', 'b', 'c');
const place = { name, warehouse: fc.constantFrom(...WAREHOUSES), time: fc.integer({ min: 1, max: 60 }) };
const units = fc.integer({ min: 1, max: 9 });

/** One product with three names: `a` is another name for `b`, and `b` for `c`. */
const history = fc.record({
  opening: name,
  counts: some({ ...place, quantity: fc.integer({ min: 300, max: 400 }) }, 4),
  /** Each increment is sent a second time, under any name. */
  moves: some({ ...place, delta: fc.integer({ min: -9, max: 9 }).filter(Boolean), again: name }, 24),
  orders: some({ ...place, units, picker: fc.option(name), fate: fc.constantFrom('shipped', 'open', 'cancelled') }, 5),
  shuffle: fc.nat(),
});

const isPicked = ({ picker, fate }) => picker !== null && fate !== 'cancelled';

/** No two kinds of event share an instant: counts are on the minute, and the rest between. */
function eventsOf({ opening, counts, moves, orders }, product) {
  const sku = (name) => `${product}${name}`;
  return [
    catalog(sku('a'), { sameAs: sku('b') }),
    catalog(sku('b'), { sameAs: sku('c') }),
    ...WAREHOUSES.map((warehouse) => count(sku(opening), 300, minute(0), { warehouse })),
    ...counts.map(({ name, warehouse, time, quantity }) => count(sku(name), quantity, minute(time), { warehouse })),
    ...moves.flatMap(({ name, again, warehouse, time, delta }, n) =>
      [name, again].map((used) => move(`m${n}`, sku(used), delta, minute(time + 0.5), { warehouse })),
    ),
    ...orders.flatMap((it, n) => {
      const { name, picker, warehouse, time, units, fate } = it;
      const [id, lines] = [`${product}-${n}`, [[sku(name), units]]];
      return [
        order('placed', id, minute(time + 0.1 + n / 10), lines, { accepted: true }),
        isPicked(it) && move(id, sku(picker), -units, minute(time + 0.12 + n / 10), { warehouse, kind: 'pick' }),
        fate !== 'open' && order(fate, id, minute(time + 0.14 + n / 10), lines, { warehouse }),
      ].filter(Boolean);
    }),
  ];
}

/** What one SKU would hold, from the events' own times. */
function model({ counts, moves, orders }) {
  const onHand = sum(WAREHOUSES, (warehouse) => {
    const here = (all) => all.filter((it) => it.warehouse === warehouse);
    const [newest = { time: 0, quantity: 300 }] = here(counts).sort(
      (a, b) => b.time - a.time || b.quantity - a.quantity,
    );
    const later = (all) => here(all).filter(({ time }) => time >= newest.time);
    const left = later(orders).filter((it) => it.fate === 'shipped' || isPicked(it));
    return newest.quantity + sum(later(moves), ({ delta }) => delta) - sum(left, ({ units }) => units);
  });
  const open = orders.filter(({ fate }) => fate === 'open');
  const available = onHand - sum(open, (it) => (isPicked(it) ? 0 : it.units));
  return { onHand, reserved: sum(open, ({ units }) => units), available };
}

/** A second count of one name and instant is a correction, whose order of arrival does matter. */
function withoutCorrections(facts) {
  const counts = new Map(facts.counts.map((it) => [`${it.name} ${it.warehouse} ${it.time}`, it]));
  return { ...facts, counts: [...counts.values()] };
}

async function play(shop, runs) {
  for (let step = 0; runs.some((run) => run.length > 0); step++) {
    // What is sent while the ledger is down reaches it all at once, so merges meet events that are on their way.
    const down = step % 4 === 3;
    if (down) await shop.stopServices('ledger');
    await shop.send(...runs.flatMap((run) => run.splice(0, down ? 8 : 2)));
    if (down) await shop.startServices('ledger');
  }
}

test(`three names end as one SKU would, in any order of arrival and through restarts (seed ${SEED})`, async () => {
  const shop = await open({ staleCounts: 'rebase', warehouses: { w1: {}, w2: {} } }, 3);
  const histories = fc.sample(history, { seed: SEED, numRuns: HISTORIES }).map(withoutCorrections);
  const runs = histories.map((facts, index) => {
    const events = eventsOf(facts, `S${index}`);
    const all = [...events, ...events.slice(0, 6)];
    return fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), { seed: facts.shuffle, numRuns: 1 })[0];
  });
  await play(shop, runs);

  expect((await shop.call(verify)).differences).toEqual([]);
  const { stock, deadLetters } = await shop.report();
  expect(deadLetters).toBe(0);
  for (const [index, facts] of histories.entries()) {
    const found = ['a', 'b', 'c'].map((name) => {
      const { onHand, reserved, available } = stock[`S${index}${name}`];
      return { onHand, reserved, available: available.web };
    });
    const whole = model(facts);
    const asName = { onHand: 0, reserved: 0, available: whole.available };
    expect({ index, facts, found }).toEqual({ index, facts, found: [asName, asName, whole] });
  }
});

const meaning = fc.oneof(name, name, fc.constantFrom('plain', 'kit'));
const change = fc.oneof(
  fc.record({ type: fc.constant('define'), name, meaning }),
  fc.record({ type: fc.constantFrom('count', 'pick', 'placed', 'placed'), ...place, units }),
  fc.record({ type: fc.constantFrom('shipped', 'cancelled'), ...place, order: fc.nat(5) }),
);

test(`names that keep changing their meaning lose no reservation, and keep none (seed ${SEED})`, async () => {
  const shop = await open({ warehouses: { w1: {}, w2: { counts: 'net' } } }, 3);
  const placed = [];
  const runs = fc
    .sample(fc.array(change, { maxLength: 24, size: 'max' }), { seed: SEED, numRuns: HISTORIES })
    .map((steps, index) => {
      const sku = (name) => `S${index}${name}`;
      const own = [];
      return steps.flatMap(({ type, name, meaning, warehouse, time, units, order: number }, n) => {
        const fields = { plain: {}, kit: { components: [{ sku: sku('part'), quantity: 1 }] } }[meaning];
        if (type === 'define') return catalog(sku(name), fields ?? { sameAs: sku(meaning) });
        if (type === 'count') return count(sku(name), units, minute(time), { warehouse });
        if (type === 'pick') return move(`m${n}`, sku(name), -units, minute(time), { warehouse, kind: 'pick' });
        if (type === 'placed') {
          own.push({ id: `${index}-${n}`, index, units, open: true });
          placed.push(own.at(-1));
          return order(type, own.at(-1).id, minute(0), [[sku(name), units]], { accepted: true });
        }
        if (!own[number]?.open) return [];
        own[number].open = false;
        return order(type, own[number].id, minute(time), undefined, { warehouse });
      });
    });
  const reserved = async () => {
    const { stock } = await shop.report();
    return runs.map((_, index) => sum(['a', 'b', 'c', 'part'], (name) => stock[`S${index}${name}`]?.reserved ?? 0));
  };
  await play(shop, runs);

  const stillOpen = placed.filter(({ open }) => open);
  const due = runs.map((_, index) => sum(stillOpen, (it) => (it.index === index ? it.units : 0)));
  expect(await reserved()).toEqual(due);
  await shop.send(...stillOpen.map(({ id }) => order('cancelled', id, minute(70))));
  expect(await reserved()).toEqual(runs.map(() => 0));
  expect((await shop.call(verify)).differences).toEqual([]);
});
