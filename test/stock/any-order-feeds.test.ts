import fc from 'fast-check';
import { verify } from '../../client/admin/verify';
import { stockPageQuery } from '../../schemas/queries/ledger';
import { at, catalog, count, move, order } from '../support/scenario';
import { shops } from './shop';

const SEED = Number(process.env.SEED ?? 20260302);
const HISTORIES = Number(process.env.HISTORIES ?? 60);
const OPENING = 500;
const open = shops();

const minute = (n) => new Date(Date.parse(at('00:00')) + n * 60_000).toISOString();
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const some = (fields, maxLength) => fc.array(fc.record(fields), { maxLength, size: 'max' });

/** An order is taken off its warehouse's stock `taken` minutes after it is placed, and ends `ends` minutes after that. */
const history = fc.record({
  orders: some(
    {
      placed: fc.integer({ min: 1, max: 40 }),
      units: fc.integer({ min: 1, max: 9 }),
      warehouse: fc.constantFrom('picks', 'net'),
      taken: fc.integer({ min: 1, max: 10 }),
      ends: fc.integer({ min: 1, max: 20 }),
      fate: fc.constantFrom('shipped', 'shipped', 'shipped', 'open', 'waiting', 'cancelled'),
    },
    6,
  ),
  deliveries: some({ time: fc.integer({ min: 1, max: 70 }), warehouse: fc.constantFrom('picks', 'net') }, 3),
  counts: fc.uniqueArray(fc.integer({ min: 1, max: 70 }), { maxLength: 6, size: 'max' }),
  /** Picks that no order asked for, and errors in the counts. Only the untidy histories have them. */
  strays: some({ time: fc.integer({ min: 1, max: 70 }), units: fc.integer({ min: 1, max: 9 }) }, 3),
  errors: fc.array(fc.integer({ min: -6, max: 6 }), { minLength: 6, maxLength: 6 }),
  shuffle: fc.nat(),
});

const isTaken = ({ fate }) => fate === 'shipped' || fate === 'open';

/** What a warehouse's own system shows at a time. */
function ownStock({ orders, deliveries }, warehouse, time) {
  const taken = orders.filter((it) => it.warehouse === warehouse && isTaken(it) && it.placed + it.taken <= time);
  const delivered = deliveries.filter((it) => it.warehouse === warehouse && it.time <= time);
  return OPENING + 20 * delivered.length - sum(taken, ({ units }) => units);
}

/** In the order in which they happened. One warehouse sends picks and shelf counts, and the other net counts. */
function eventsOf(facts, sku, untidy) {
  const events = [];
  const add = (time, event) => events.push({ time, event });
  for (const warehouse of ['picks', 'net']) {
    add(0, count(sku, OPENING, minute(0), { warehouse }));
    for (const [n, time] of facts.counts.entries()) {
      const quantity = ownStock(facts, warehouse, time) + (untidy ? facts.errors[n] : 0);
      add(time + 0.5, count(sku, quantity, minute(time + 0.5), { warehouse }));
    }
  }
  for (const [n, { time, warehouse }] of facts.deliveries.entries()) {
    add(time, move(`in-${n}`, sku, 20, minute(time), { warehouse }));
  }
  const pick = (id, time, units) =>
    add(time, move(id, sku, -units, minute(time), { warehouse: 'picks', kind: 'pick' }));
  for (const [n, { time, units }] of untidy ? facts.strays.entries() : []) pick(`stray-${n}`, time, units);
  for (const [n, it] of facts.orders.entries()) {
    const [id, lines, end] = [`${sku}-${n}`, [[sku, it.units]], it.placed + it.taken + it.ends];
    add(it.placed, order('placed', id, minute(it.placed), lines, { accepted: true }));
    if (it.warehouse === 'picks' && isTaken(it)) pick(id, it.placed + it.taken, it.units);
    if (it.fate === 'cancelled') add(end, order('cancelled', id, minute(end)));
    if (it.fate === 'shipped') add(end, order('shipped', id, minute(end), lines, { warehouse: it.warehouse }));
  }
  return events.sort((a, b) => a.time - b.time).map(({ event }) => event);
}

/** Has the warehouses and the orders use either of two names, and says after a few events that they are one SKU. */
function underTwoNames(events, sku, seed) {
  const usesOld = fc.sample(fc.boolean(), { seed, numRuns: events.length });
  const renamed = events.map(({ topic, value }, n) => {
    const name = usesOld[value.orderId ? Number(value.orderId.at(-1)) : n] ? `old ${sku}` : sku;
    const named = value.orderId ? { lines: value.lines?.map((line) => ({ ...line, sku: name })) } : { sku: name };
    return { topic, value: { ...value, ...named } };
  });
  return renamed.toSpliced(seed % (events.length + 1), 0, catalog(`old ${sku}`, { sameAs: sku }));
}

/** Plays each history three times, on SKUs of its own: as it happened, backwards, and shuffled with repeats. */
async function play(histories, untidy, twoNames = false) {
  const shop = await open({ staleCounts: 'rebase', warehouses: { picks: {}, net: { counts: 'net' } } }, 1);
  const runs = histories.flatMap((facts, index) => {
    const [inOrder, backwards, events] = [0, 1, 2].map((run) => eventsOf(facts, `S${index}.${run}`, untidy));
    const all = [...events, ...events.slice(0, 4)];
    const [shuffled] = fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), {
      seed: facts.shuffle,
      numRuns: 1,
    });
    const orders = [inOrder, backwards.reverse(), shuffled];
    return twoNames ? orders.map((run, n) => underTwoNames(run, `S${index}.${n}`, facts.shuffle)) : orders;
  });
  for (let step = 0; runs.some((run) => step < run.length); step++) {
    await shop.send(...runs.flatMap((run) => run[step] ?? []));
    if (step !== 12) continue;
    await shop.stopServices('ledger');
    await shop.startServices('ledger');
  }
  expect((await shop.call(verify)).differences).toEqual([]);
  const views = await shop.run(shop.connection.queries.askAll(stockPageQuery, { after: null, limit: 2 * runs.length }));
  const bySku = new Map(views.flat().map((view) => [view.sku, view]));
  return histories.map((_, index) => [0, 1, 2].map((run) => bySku.get(`S${index}.${run}`)));
}

const histories = fc.sample(history, { seed: SEED, numRuns: HISTORIES });

test.each([1, 2])(
  `picks and net counts under %d names take each order off once, in any order (seed ${SEED})`,
  async (names) => {
    const results = await play(histories, false, names === 2);
    for (const [index, facts] of histories.entries()) {
      const sold = sum(facts.orders, ({ fate, units }) => (fate === 'cancelled' ? 0 : units));
      const available = 2 * OPENING + 20 * facts.deliveries.length - sold;
      const found = results[index].map((view) => view.available.web);
      expect({ facts, found }).toEqual({ facts, found: [available, available, available] });
    }
    expect(sum(results, ([view]) => view.picked)).toBeGreaterThan(0);
  },
);

test(`stray picks and wrong counts end the same in any order of arrival (seed ${SEED})`, async () => {
  // A wrong net count may be taken for a pick. If that order is cancelled, it matters which count comes next.
  const uncancelled = histories.map((it) => ({ ...it, orders: it.orders.filter(({ fate }) => fate !== 'cancelled') }));
  const results = await play(uncancelled, true);
  for (const [index, facts] of uncancelled.entries()) {
    const found = results[index].map(({ onHand, reserved, picked, available }) => ({
      onHand,
      reserved,
      picked,
      available,
    }));
    expect({ facts, found }).toEqual({ facts, found: [found[0], found[0], found[0]] });
  }
});
