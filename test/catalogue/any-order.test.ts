import fc from 'fast-check';
import { verify } from '../../client/admin/verify';
import { shops } from '../stock/shop';
import { at, catalog, count, delivery, kit, move, order } from '../support/scenario';

const SEED = Number(process.env.SEED ?? 20260302);
const HISTORIES = 40;
const open = shops();

const CATALOGUE = {
  OLD: { sameAs: 'A' },
  OLDER: { sameAs: 'OLD' },
  BOLT: { sameAs: 'B' },
  POST: { tracked: false },
  SET: { parts: { A: 1, BOLT: 2.5 } },
  CODE: { sameAs: 'SET' },
  HAMPER: { parts: { CODE: 2, OLD: 1, POST: 1 } },
};
/** What one of each SKU takes of the two stocked ones, worked out by hand. Halves are exact in binary too. */
const TAKES = {
  A: { A: 1 },
  OLD: { A: 1 },
  OLDER: { A: 1 },
  B: { B: 1 },
  BOLT: { B: 1 },
  POST: {},
  SET: { A: 1, B: 2.5 },
  CODE: { A: 1, B: 2.5 },
  HAMPER: { A: 3, B: 5 },
};

const nameOfA = fc.constantFrom('A', 'OLD', 'OLDER');
const name = fc.oneof(nameOfA, fc.constantFrom('B', 'BOLT'));
const step = (type, fields = {}) => fc.record({ type: fc.constant(type), ...fields });
const some = (arbitrary, maxLength) => fc.array(arbitrary, { maxLength, size: 'max' });
const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });
const between = (min, max) => fc.integer({ min, max });

/** Each inner list keeps its order in time. A purchase order and a transfer bring A to w1, which alone serves the web. */
const threads = fc.tuple(
  some(step('count', { sku: name, units: between(300, 320) }), 2),
  some(step('move', { sku: name, units: fc.constantFrom(-7, -0.5, 9) }), 3),
  ...[
    ['PO', 'expected'],
    ['T', 'dispatched'],
  ].map(([id, announcement]) => {
    const line = { id: fc.constant(id), sku: nameOfA };
    return fc
      .tuple(
        step(announcement, { ...line, units: between(10, 20) }),
        some(step('received', { ...line, units: between(1, 5) }), 2),
        some(step('closed', { id: fc.constant(id) }), 1),
      )
      .map((steps) => steps.flat());
  }),
  ...['X', 'Y', 'Z'].map((id) =>
    fc
      .tuple(fc.constantFrom(...Object.keys(TAKES)), some(fc.constantFrom('shipped', 'cancelled'), 3))
      .map(([sku, later]) => [
        { type: 'placed', id, sku, units: 4 },
        ...later.map((type) => ({ type, id, sku, units: 1 })),
      ]),
  ),
);

const history = threads.chain((all) =>
  shuffled(all.flatMap((steps, thread) => steps.map(() => thread))).chain((turns) => {
    const rest = all.map((steps) => [...steps]);
    const opening = ['OLDER', 'B'].map((sku) => ({ type: 'count', sku, units: 400 }));
    const facts = [...opening, ...turns.map((thread) => rest[thread].shift())].map((it, time) => ({ ...it, time }));
    const events = [...facts, ...Object.keys(CATALOGUE).map((sku) => ({ type: 'record', sku }))];
    const arrivals = fc.subarray(events, { maxLength: 4 }).chain((repeats) => shuffled([...events, ...repeats]));
    return fc.record({ facts: fc.constant(facts), arrivals });
  }),
);

/** The rules, applied to the facts in the order in which they happened. */
function model(facts) {
  const stock = { A: { shelf: 0, reserved: 0 }, B: { shelf: 0, reserved: 0 } };
  const deliveries = { PO: { incoming: 0 }, T: { incoming: 0 } };
  let sent = 0;
  for (const { type, id, sku, units, time } of facts) {
    const it = deliveries[id];
    if (type === 'closed') it.incoming = 0;
    if (type === 'expected' || type === 'dispatched') it.incoming = units;
    if (type === 'dispatched') sent = units;
    if (type === 'received') it.incoming -= units;
    for (const [part, each] of Object.entries(TAKES[sku] ?? {})) {
      const own = stock[part];
      if (type === 'count') own.shelf = countOf(units, time);
      if (type === 'move' || type === 'received') own.shelf += units;
      if (type === 'placed') own.reserved += units * each;
      if (type === 'shipped' || type === 'cancelled') own.reserved -= units * each;
      if (type === 'shipped') own.shelf -= units * each;
    }
  }
  const { A, B } = stock;
  const offered = { A: A.shelf - A.reserved + deliveries.PO.incoming, B: B.shelf - B.reserved };
  const available = Object.entries(TAKES).map(([sku, parts]) => {
    const allowed = Object.entries(parts).map(([part, each]) => Math.floor(offered[part] / each));
    return [sku, allowed.length > 0 ? Math.min(...allowed) : undefined];
  });
  return {
    A: { onHand: A.shelf - sent, reserved: A.reserved, incoming: deliveries.PO.incoming + deliveries.T.incoming },
    B: { onHand: B.shelf, reserved: B.reserved, incoming: 0 },
    available: Object.fromEntries(available),
  };
}

/** Each count is well below the last. Those that rise, and so show an arrival, are for the test of deliveries. */
function countOf(units, time) {
  return 3000 + units - time * 80;
}

function eventOf({ type, id, sku, units, time = 0 }, own) {
  const when = new Date(Date.parse(at('01:00')) + time * 60_000).toISOString();
  const lines = sku && [[own(sku), units]];
  if (type === 'count') return count(own(sku), countOf(units, time), when);
  if (type === 'move') return move(`e${time}`, own(sku), units, when);
  if (id === 'PO') return delivery(type, own(id), when, lines, { dueAt: at('3d 09:00') });
  if (id === 'T') return delivery(type, own(id), when, lines, { from: 'w2' });
  if (type !== 'record') return order(type, own(id), when, lines);
  const { parts, sameAs, tracked } = CATALOGUE[sku];
  if (!parts) return catalog(own(sku), { tracked, sameAs: sameAs && own(sameAs) });
  return kit(
    own(sku),
    Object.entries(parts).map(([part, quantity]) => [own(part), quantity]),
  );
}

test.each([1, 6])(
  `catalogue, delivery and order events give one result in any order and with repeats, %d at a time (seed ${SEED})`,
  async (together) => {
    const histories = fc.sample(history, { seed: SEED + together, numRuns: HISTORIES });
    const shop = await open(
      { staleCounts: 'rebase', channels: { web: { warehouses: ['w1'], sellIncomingDays: 7 } } },
      3,
    );
    for (let turn = 0; histories.some(({ arrivals }) => turn < arrivals.length); turn += together) {
      const events = histories.flatMap(({ arrivals }, index) =>
        arrivals.slice(turn, turn + together).map((fact) => eventOf(fact, (sku) => `${index}-${sku}`)),
      );
      await shop.send(...JSON.parse(JSON.stringify(events)));
    }
    const { stock, published, deadLetters, notifications } = await shop.report();
    for (const [index, { facts, arrivals }] of histories.entries()) {
      const [A, B] = ['A', 'B'].map((sku) => ({ ...stock[`${index}-${sku}`], available: undefined }));
      const available = Object.fromEntries(Object.keys(TAKES).map((sku) => [sku, published.web[`${index}-${sku}`]]));
      expect({ arrivals, A, B, available }).toEqual({ arrivals, ...model(facts) });
    }
    expect({ deadLetters, notifications }).toEqual({ deadLetters: 0, notifications: [] });
    expect((await shop.call(verify)).differences).toEqual([]);
  },
);
