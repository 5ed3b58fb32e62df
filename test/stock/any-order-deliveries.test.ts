import fc from 'fast-check';
import { verify } from '../../client/admin/verify';
import { deliveryOf } from '../../client/queries/deliveries';
import { stockOf } from '../../client/queries/stock';
import { at, catalog, count, delivery, move } from '../support/scenario';
import { shops } from './shop';

const SEED = Number(process.env.SEED ?? 20260302);
const HISTORIES = 120;
const open = shops();

const units = fc.integer({ min: 1, max: 30 });
const warehouse = fc.constantFrom('w1', 'w2');
const step = (type, fields = {}) => fc.record({ type: fc.constant(type), ...fields });
const some = (arbitrary, maxLength) => fc.array(arbitrary, { maxLength, size: 'max' });
const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });

/** A purchase order goes to w1, and a transfer from w1 to w2. A fact's time is its place in the list. */
const history = fc
  .tuple(
    some(step('count', { warehouse: fc.constant('w1'), units: fc.nat(60) }), 3),
    some(step('count', { warehouse: fc.constant('w2'), units: fc.nat(60) }), 3),
    some(step('move', { warehouse, units: fc.constantFrom(-7, -1, 2, 9) }), 4),
    some(step('received', { warehouse, units }), 4),
    some(step('closed', { warehouse }), 2),
    fc.tuple(
      step('expected', { warehouse: fc.constant('w1'), units }),
      step('dispatched', { warehouse: fc.constant('w2'), units }),
    ),
  )
  .chain((parts) => shuffled(parts.flat()))
  .chain((steps) => {
    const facts = steps.map((it, time) => ({ ...it, time }));
    const arrivals = fc
      .subarray(facts, { maxLength: 2 })
      .chain((repeats) => shuffled([...facts, ...repeats, 'rename']));
    return fc.record({ facts: fc.constant(facts), arrivals });
  });

/** The rules, applied to the facts in the order in which they happened. */
function model(facts) {
  const site = () => ({ onHand: 0, announced: 0, arrived: 0, shown: 0, closed: false });
  const sites = { w1: site(), w2: site() };
  const incoming = (it) => (it.closed ? 0 : Math.max(0, it.announced - it.arrived));
  for (const { type, warehouse, units } of facts) {
    const it = sites[warehouse];
    if (type === 'move') it.onHand += units;
    if (type === 'closed') it.closed = true;
    if (type === 'expected' || type === 'dispatched') it.announced = units;
    if (type === 'dispatched') sites.w1.onHand -= units;
    if (type === 'count') {
      const come = Math.max(0, Math.min(units - it.onHand, incoming(it)));
      Object.assign(it, { onHand: units, arrived: it.arrived + come, shown: it.shown + come });
    }
    if (type === 'received') {
      const fresh = Math.max(0, units - it.shown);
      Object.assign(it, { onHand: it.onHand + fresh, arrived: it.arrived + fresh, shown: it.shown - units + fresh });
    }
  }
  const { w1, w2 } = sites;
  const lost = w2.closed ? Math.max(0, w2.announced - w2.arrived) : 0;
  return { w1: [w1.onHand, incoming(w1)], w2: [w2.onHand, incoming(w2)], arrived: w2.arrived, lost };
}

/** In every other history, some events know the SKU by another name. */
function eventOf(fact, sku, index) {
  if (fact === 'rename') return catalog(`${sku}-old`, { sameAs: sku });
  const { type, warehouse, units } = fact;
  const named = index % 2 && fact.time % 2 ? `${sku}-old` : sku;
  const time = new Date(Date.parse(at('01:00')) + fact.time * 60_000).toISOString();
  if (type === 'count') return count(named, units, time, { warehouse });
  if (type === 'move') return move(`e${fact.time}`, named, units, time, { warehouse });
  const route = warehouse === 'w1' ? {} : { from: 'w1', to: 'w2' };
  return delivery(type, `${sku}/${warehouse}`, time, units && [[named, units]], route);
}

test(`deliveries, counts and renames give one result in any order and with repeats (seed ${SEED})`, async () => {
  const histories = fc.sample(history, { seed: SEED, numRuns: HISTORIES });
  const shop = await open({ staleCounts: 'rebase' }, 3);
  for (let turn = 0; histories.some(({ arrivals }) => turn < arrivals.length); turn++) {
    const events = histories.flatMap(({ arrivals }, index) =>
      turn < arrivals.length ? eventOf(arrivals[turn], `S${index}`, index) : [],
    );
    await shop.send(...JSON.parse(JSON.stringify(events)));
  }
  for (const [index, { facts, arrivals }] of histories.entries()) {
    const { positions } = await shop.run(stockOf(shop.connection, `S${index}`));
    const { arrived, lost } = await shop.run(deliveryOf(shop.connection, `S${index}/w2`));
    const found = { w1: [0, 0], w2: [0, 0], arrived, lost };
    for (const { warehouse, onHand, incoming } of positions) found[warehouse] = [onHand, incoming];
    expect({ arrivals, ...found }).toEqual({ arrivals, ...model(facts) });
  }
  expect((await shop.report()).deadLetters).toBe(0);
  expect((await shop.call(verify)).differences).toEqual([]);
});
