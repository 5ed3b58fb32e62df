import fc from 'fast-check';
import { openShop } from '../stock/shop';
import { at, count, delivery, move, order } from '../support/scenario';
import { figuresOf, reportOn } from './reporting';

const WAREHOUSES = ['w1', 'w2'];
const ROAD = '(in transit)';
const KINDS = ['restock', 'purchase', 'breakage', 'theft', 'count', 'sale', 'picked sale', 'return', 'transfer'];

/** Step `n` has the tenth minute `n` of the first day. */
const time = (n, minute = 0) => new Date(Date.parse(at('01:00')) + (n * 10 + minute) * 60_000).toISOString();

/**
 * What really goes on in two warehouses, with the books that a clerk who saw it all would keep, and the events by which
 * Stockline hears of it. Quantities are thousandths.
 */
class World {
  readonly books = [];
  readonly events = [];
  private readonly shelf = { w1: 500_000, w2: 300_500 };
  private readonly stolen = { w1: 0, w2: 0 };

  constructor(private readonly sku: string) {
    for (const warehouse of WAREHOUSES) {
      this.books.push({ at: time(0), warehouse, column: 'openingCounts', units: this.shelf[warehouse] });
      this.tell(0, count(sku, this.shelf[warehouse] / 1000, time(0), { warehouse }));
    }
  }

  step(n, { kind, warehouse, units, late, short }) {
    const { sku } = this;
    const id = `${sku}-${n}`;
    const lines = (quantity = units) => [[sku, quantity / 1000]];
    const increment = (delta, more = {}) => move(id, sku, delta / 1000, time(n, 1), { warehouse, ...more });
    const book = (column, delta, minute, where = warehouse) => {
      this.shelf[where] += delta;
      this.books.push({ at: time(n, minute), warehouse: where, column, units: delta });
    };
    if (kind === 'restock' || kind === 'breakage') {
      const delta = kind === 'restock' ? units : -units;
      book(kind === 'restock' ? 'received' : 'adjusted', delta, 1);
      this.tell(n + late, increment(delta));
    } else if (kind === 'purchase') {
      book('received', units, 1);
      this.tell(n + late, delivery('received', id, time(n, 1), lines(), { to: warehouse }));
    } else if (kind === 'theft') this.stolen[warehouse] += units;
    else if (kind === 'count') {
      book('countedShort', -this.stolen[warehouse], 0);
      this.stolen[warehouse] = 0;
      this.tell(n, count(sku, this.shelf[warehouse] / 1000, time(n), { warehouse }));
    } else if (kind === 'transfer') {
      const route = { from: warehouse, to: WAREHOUSES.find((other) => other !== warehouse) };
      const arrived = units + short;
      const carried = Math.min(units, arrived);
      book('transferred', -units, 1);
      book('transferred', units, 1, ROAD);
      book('transferred', -carried, 6, ROAD);
      book('transferred', carried, 6, route.to);
      book('received', arrived - carried, 6, route.to);
      book('lostInTransit', carried - units, 7, ROAD);
      this.tell(n + late, delivery('dispatched', id, time(n, 1), lines(), route));
      this.tell(n, delivery('received', id, time(n, 6), lines(arrived), route));
      this.tell(n, delivery('closed', id, time(n, 7), undefined, route));
    } else {
      this.tell(n, order('placed', id, time(n), lines()));
      if (kind === 'picked sale') {
        book('picked', -units, 1);
        book('picked', units, 6);
        this.tell(n, increment(-units, { kind: 'pick', reason: 'wave 7' }));
      }
      book('shipped', -units, 6);
      this.tell(kind === 'sale' ? n + late : n, order('shipped', id, time(n, 6), undefined, { warehouse }));
      if (kind !== 'return') return;
      book('returned', units, 8);
      this.tell(n + late, order('returned', id, time(n, 8), [[sku, units / 1000, undefined, true]], { warehouse }));
    }
  }

  expected(from, to) {
    const rows = {};
    for (const { at, warehouse, column, units } of this.books.filter((each) => each.at < to)) {
      const key = `${this.sku} ${warehouse}`;
      rows[key] ??= {};
      const row = rows[key];
      for (const name of [at < from ? 'opening' : column, 'closing']) row[name] = (row[name] ?? 0) + units;
    }
    const shown = (row) =>
      Object.entries<number>(row).flatMap(([name, units]) => (units ? [[name, units / 1000]] : []));
    return Object.fromEntries(
      Object.entries(rows).flatMap(([key, row]) =>
        shown(row).length > 0 ? [[key, Object.fromEntries(shown(row))]] : [],
      ),
    );
  }

  private tell(heardAt, event) {
    this.events.push({ heardAt, event });
  }
}

test('however late the news comes, any period shows what really happened in it', async () => {
  const anyStep = fc.record({
    kind: fc.constantFrom(...KINDS, 'count', 'transfer'),
    warehouse: fc.constantFrom(...WAREHOUSES),
    units: fc.oneof(fc.integer({ min: 1001, max: 9000 }), fc.constant(2000)),
    late: fc.constantFrom(0, 0, 1, 4, 9),
    short: fc.constantFrom(0, -1000, -1, 500),
  });
  const shop = await openShop();
  let runs = 0;
  const check = async (steps, cuts) => {
    const sku = `S${runs++}.`;
    const world = new World(sku);
    for (const [index, step] of steps.entries()) world.step(index + 1, step);
    for (const { event } of world.events.sort((a, b) => a.heardAt - b.heardAt)) await shop.send(event);
    const edges = [0, ...cuts.sort((a, b) => a - b), 40].map((cut) => time(0, cut * 5));
    for (const [index, to] of edges.slice(1).entries()) {
      const period = { from: Date.parse(edges[index]), to: Date.parse(to), prefix: sku };
      expect(figuresOf(await reportOn(shop, 'stock', period))).toEqual(world.expected(edges[index], to));
    }
  };
  const cuts = fc.uniqueArray(fc.integer({ min: 1, max: 30 }), { minLength: 2, maxLength: 2 });
  await fc
    .assert(fc.asyncProperty(fc.array(anyStep, { minLength: 10, maxLength: 15 }), cuts, check), {
      seed: 1,
      numRuns: 20,
      endOnFailure: true,
    })
    .finally(() => shop.close());
});
