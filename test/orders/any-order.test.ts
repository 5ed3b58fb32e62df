import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { Sandbox } from '../../sandbox/sandbox';
import { stockQuery } from '../../schemas/queries/ledger';
import { at, BASE_SETTINGS, count, order } from '../support/scenario';
import { expectedEffect, type ModelEvent } from './model';

const SEED = Number(process.env.SEED ?? 20260302);
const HISTORIES = 400;
const DELIVERIES = 3;
const SKUS = ['A', 'B'];
const OPENING = 1000;
const ROUNDS = 8;

const lines = fc.dictionary(fc.constantFrom(...SKUS), fc.integer({ min: 1, max: 5 }), {
  minKeys: 1,
  noNullPrototype: true,
});
const laterEvent = fc.record({
  type: fc.constantFrom(
    'placed',
    'paid',
    'cancelled',
    'shipped',
    'shipped',
    'shipped',
    'return_announced',
    'returned',
    'returned',
  ),
  lines,
  whole: fc.boolean(),
  reference: fc.constantFrom('r1', 'r2', 'r3'),
  referenced: fc.boolean(),
  restock: fc.constantFrom(true, true, false),
  trusted: fc.constantFrom(true, true, false),
  warehouse: fc.constantFrom(undefined, undefined, 'w1', 'w2', 'dock 4'),
  naming: fc.constantFrom('id', 'sku', 'both'),
});
const history = fc.record({
  quantities: fc.tuple(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 6 })),
  hold: fc.boolean(),
  lineIds: fc.boolean(),
  countedAt: fc.integer({ min: 0, max: 4 }),
  later: fc.array(laterEvent, { maxLength: 8, size: 'max' }),
  /** For each delivery and event, the moments at which its one to three copies arrive. */
  arrivals: fc.array(
    fc.array(fc.array(fc.nat(ROUNDS * 100 - 1), { minLength: 1, maxLength: 3 }), { minLength: 9, maxLength: 9 }),
    { minLength: DELIVERIES, maxLength: DELIVERIES },
  ),
});

function eventsOf({ quantities: [A, B], hold, later }): (ModelEvent & { naming?: string; warehouse?: string })[] {
  const events = [{ type: 'placed', minute: 1, lines: { A, B }, hold }];
  for (const [index, { whole, referenced, ...event }] of later.entries()) {
    const aboutReturn = event.type.startsWith('return');
    // Two events of one type under one reference would be one event.
    if (aboutReturn && events.some(({ type, reference }) => type === event.type && reference === event.reference))
      continue;
    const reference = aboutReturn ? event.reference : referenced ? `ref-${index}` : undefined;
    events.push({
      ...event,
      minute: index + 2,
      reference,
      lines: whole && event.type !== 'placed' ? undefined : event.lines,
    });
  }
  return events;
}

const time = (minute) => at(`02:${String(minute).padStart(2, '0')}`);
const shelves = ({ positions }) => Object.fromEntries(positions.map((it) => [it.warehouse, it.onHand]));

function wireEvent(id, lineIds, { type, minute, lines, hold, trusted, naming, reference, restock, warehouse }) {
  const name = ([sku, units]) => {
    const how = !lineIds ? 'sku' : type === 'placed' ? 'both' : naming;
    return [how === 'id' ? undefined : `${id}-${sku}`, units, how === 'sku' ? undefined : `line-${sku}`];
  };
  const more = {
    reference,
    restock,
    // A return to an unknown warehouse opens a position there, which the model does not have.
    // A `placed` that names one moves the reservation, but not a shipment that has left already.
    warehouse: type === 'placed' || (type.startsWith('return') && warehouse === 'dock 4') ? undefined : warehouse,
    carrier: trusted ? 'dhl' : 'other',
    expiresAt: hold ? at('23:30') : undefined,
  };
  return order(type, id, time(minute), lines && Object.entries(lines).map(name), more);
}

test(`shuffled and repeated events end at the balances of the model (seed ${SEED})`, async () => {
  const settings = { ...BASE_SETTINGS, orders: { trustedCarriers: ['dhl'] } };
  const sandbox = await Sandbox.start({ settings, now: Date.parse(at('23:00')) });
  try {
    const histories = fc.sample(history, { seed: SEED, numRuns: HISTORIES });
    const counts = [];
    const arrivals = [];
    for (const [index, each] of histories.entries()) {
      for (const [delivery, moments] of each.arrivals.entries()) {
        const id = `${index}.${delivery}`;
        for (const sku of SKUS) {
          for (const warehouse of ['w1', 'w2'])
            counts.push(count(`${id}-${sku}`, OPENING, time(each.countedAt), { warehouse }));
        }
        for (const [n, event] of eventsOf(each).entries()) {
          for (const moment of moments[n]) arrivals.push({ moment, event: wireEvent(id, each.lineIds, event) });
        }
      }
    }
    await sandbox.send(...counts);
    arrivals.sort((a, b) => a.moment - b.moment);
    for (let round = 0; round < ROUNDS; round++) {
      // Half-way through, the holds that have heard of no payment expire.
      if (round === ROUNDS / 2) await sandbox.setTime(Date.parse(at('23:45')));
      await sandbox.send(
        ...arrivals.filter(({ moment }) => Math.floor(moment / 100) === round).map(({ event }) => event),
      );
    }

    const check = async (announcementsStand: boolean) => {
      const faults = [];
      for (const [index, each] of histories.entries()) {
        const events = eventsOf(each);
        for (const [sku, { reserved, shelf, announced }] of Object.entries(
          expectedEffect(events, SKUS, each.countedAt),
        )) {
          const names = each.arrivals.map((_, delivery) => `${index}.${delivery}-${sku}`);
          const views = await sandbox.run(
            Promise.all(names.map((name) => sandbox.connection.queries.ask(stockQuery, name, { sku: name }))),
          );
          const onHand = 2 * OPENING + shelf + (announcementsStand ? announced : 0);
          const available = onHand - reserved;
          const wanted = views.map(() => ({ onHand, reserved, available, ...shelves(views[0]) }));
          const found = views.map((it) => ({
            onHand: it.onHand,
            reserved: it.reserved,
            available: it.available.web,
            ...shelves(it),
          }));
          if (!isDeepStrictEqual(found, wanted))
            faults.push(JSON.stringify({ sku, countedAt: each.countedAt, events, wanted: wanted[0], found }));
        }
      }
      expect(faults.sort((a, b) => a.length - b.length).slice(0, 3)).toEqual([]);
    };
    await check(true);
    await sandbox.setTime(Date.parse(at('15d 00:00')));
    await check(false);
  } finally {
    await sandbox.close();
  }
});
