/** Orders that compete for overlapping kits and their parts, and what must hold whichever of them wins. */
import fc from 'fast-check';
import { catalog, count, kit, order } from '../support/scenario';

/** What each SKU takes of the stocked ones, worked out by hand. */
const TAKES = {
  A: { A: 1 },
  B: { B: 1 },
  C: { C: 1 },
  D: { D: 1 },
  AB: { A: 1, B: 2 },
  BC: { B: 1, C: 1 },
  CDA: { C: 2, D: 1, A: 1 },
  HAMPER: { A: 1, B: 3, C: 1 },
  CODE: { D: 1 },
  GIFT: {},
};
const STOCKED = ['A', 'B', 'C', 'D'];

/** All of a race's SKUs begin with its name. Each SKU has up to `units` in each warehouse. */
export function kitRace(name: string, seed: number, { orders, units, warehouses, time }) {
  const own = (parts) => parts.map(([sku, quantity]) => [name + sku, quantity]);
  const line = fc.tuple(fc.constantFrom(...Object.keys(TAKES)), fc.constantFrom(1, 1, 2, 3));
  const baskets = fc.sample(fc.array(line, { minLength: 1, maxLength: 3 }), { seed, numRuns: orders, unbiased: true });
  const shelves = fc.sample(fc.integer({ min: Math.floor(units / 2), max: units }), {
    seed,
    numRuns: 4 * warehouses.length,
    unbiased: true,
  });
  return {
    name,
    baskets,
    setUp: [
      kit(
        `${name}AB`,
        own([
          ['A', 1],
          ['B', 2],
        ]),
      ),
      kit(
        `${name}BC`,
        own([
          ['B', 1],
          ['C', 1],
        ]),
      ),
      kit(
        `${name}CDA`,
        own([
          ['C', 2],
          ['D', 1],
          ['A', 1],
        ]),
      ),
      kit(
        `${name}HAMPER`,
        own([
          ['AB', 1],
          ['BC', 1],
        ]),
      ),
      catalog(`${name}CODE`, { sameAs: `${name}D` }),
      catalog(`${name}GIFT`, { tracked: false }),
      ...STOCKED.flatMap((sku) => warehouses.map((warehouse) => count(name + sku, shelves.pop(), time, { warehouse }))),
    ],
    orders: baskets.map((lines, n) =>
      order(
        'placed',
        name + n,
        time,
        own(lines).map((each, lineId) => [...each, String(lineId)]),
        { channel: n % 2 ? 'web' : 'amazon' },
      ),
    ),
  };
}

export function raceFaults({ name, baskets }, { stock, topics }, wholeOrders = false): string[] {
  const faults = [];
  const outcomes = topics['orders.outcomes'].filter(({ orderId }) => orderId.startsWith(name));
  const needs = (lines, part) =>
    lines.reduce((units, [sku, quantity]) => units + (TAKES[sku][part] ?? 0) * quantity, 0);
  const free = (part) => stock[name + part].onHand - stock[name + part].reserved;
  const reserved = [];
  for (const [n, basket] of baskets.entries()) {
    for (const [lineId, line] of basket.entries()) {
      const label = `${name}${n}/${lineId}`;
      const [answer, ...more] = outcomes.filter((each) => `${each.orderId}/${each.lineId}` === label);
      if (!answer || more.length > 0 || answer.sku !== name + line[0]) faults.push(`${label} has no single outcome`);
      else if (answer.outcome === 'reserved') {
        reserved.push(line);
        const picked = (part) =>
          (answer.from ?? []).reduce((units, each) => units + (each.sku === name + part ? each.quantity : 0), 0);
        if (STOCKED.some((part) => picked(part) !== needs([line], part))) faults.push(`${label} lists other parts`);
      } else if (answer.outcome !== 'rejected') faults.push(`${label} is ${answer.outcome}`);
      else if (STOCKED.every((part) => needs(wholeOrders ? basket : [line], part) <= free(part)))
        faults.push(`${label} was rejected, but the remaining stock could fill it`);
    }
  }
  for (const part of STOCKED) {
    if (free(part) < 0) faults.push(`${name}${part} has units that are reserved twice`);
    const held = stock[name + part].reserved;
    if (held !== needs(reserved, part))
      faults.push(`${name}${part} holds ${held}, and its lines need ${needs(reserved, part)}`);
  }
  return faults;
}
