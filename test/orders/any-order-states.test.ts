import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { at, BASE_SETTINGS, count, movement, order } from '../support/scenario';
import { expectedLevels, type StateModelEvent, type Units } from './state-model';

const SEED = Number(process.env.SEED ?? 20260302);
const HISTORIES = 400;
const SKUS = ['A', 'B'];
const IDS = ['1', '2'];
const OPENING = 1000;
const ROUNDS = 8;

const perLine = (units) => fc.tuple(units, units);
const step = fc.record({
  type: fc.constantFrom('state', 'state', 'state', 'state', 'cancelled', 'shipped', 'returned', 'merged'),
  quantities: perLine(fc.nat(4)),
  shipped: perLine(fc.constantFrom(0, 0, 1, 3)),
  returned: perLine(fc.constantFrom(0, 0, 1, 2)),
  swaps: perLine(fc.constantFrom(false, false, false, true)),
  /** Whether a state leaves out the SKUs that its lines already had, or a cancellation its lines. */
  terse: fc.boolean(),
  /** The moments at which its one to three copies arrive. */
  arrivals: fc.array(fc.nat(ROUNDS * 100 - 1), { minLength: 1, maxLength: 3 }),
});
const history = fc.record({ placed: fc.boolean(), steps: fc.array(step, { minLength: 2, maxLength: 8, size: 'max' }) });

/** Follows a shop in which the order begins with both lines and has a state second. Returns each event twice over. */
function eventsOf(id: string, { placed, steps }) {
  const skus = [...SKUS];
  return steps.map(({ quantities, shipped, returned, swaps, terse, arrivals, ...step }, index) => {
    const type = [placed ? 'placed' : 'state', 'state'][index] ?? step.type;
    const sizes = index === 0 || type !== 'state' ? quantities.map((units) => units + 1) : quantities;
    const swapped = swaps.map((swap, line) => swap && type === 'state' && sizes[line] > 0);
    for (const line of IDS.keys()) if (swapped[line]) skus[line] = SKUS.find((sku) => sku !== skus[line]);
    const held = [...IDS.keys()].filter((line) => sizes[line] > 0);
    const forModel = (units): Units =>
      Object.fromEntries(held.map((line) => [`${IDS[line]} ${skus[line]}`, units[line]]));
    const named = (line) => type !== 'state' || !terse || index === 0 || swapped[line];
    const forWire = (units) =>
      held
        .filter((line) => units[line] > 0)
        .map((line) => [named(line) ? `${id}-${skus[line]}` : undefined, units[line], IDS[line]]);

    const time = `02:${String(index).padStart(2, '0')}`;
    const movements = (units) => (forWire(units).length > 0 ? [movement(time, forWire(units))] : []);
    const whole = type === 'cancelled' && terse;
    const model = {
      type,
      lines: whole ? undefined : forModel(sizes),
      shipped: forModel(shipped),
      returned: forModel(returned),
    };
    const wire =
      type === 'merged'
        ? order(terse ? 'state' : 'placed', `${id}-${index}`, time, forWire(sizes), { replaces: [id] })
        : order(type, id, time, whole ? undefined : forWire(sizes), {
            shipments: movements(shipped),
            returns: movements(returned),
          });
    return { model: model as StateModelEvent, wire, arrivals };
  });
}

test(`shuffled and repeated states and merges end at the balances of the model (seed ${SEED})`, async () => {
  const histories = fc
    .sample(history, { seed: SEED, numRuns: HISTORIES })
    .map((each, id) => eventsOf(String(id), each));
  const arrivals = histories.flat().flatMap(({ wire, arrivals }) => arrivals.map((moment) => ({ moment, wire })));
  arrivals.sort((a, b) => a.moment - b.moment);
  const sandbox = await Sandbox.start({ settings: BASE_SETTINGS, now: Date.parse(at('23:00')) });
  try {
    await sandbox.send(...histories.flatMap((_, id) => SKUS.map((sku) => count(`${id}-${sku}`, OPENING, '01:00'))));
    for (let round = 0; round < ROUNDS; round++) {
      await sandbox.send(
        ...arrivals.filter(({ moment }) => Math.floor(moment / 100) === round).map(({ wire }) => wire),
      );
    }
    const { stock, topics } = await sandbox.run(reportOf(sandbox.connection));
    const faults = histories.flatMap((each, id) => {
      const events = each.map(({ model }) => model);
      const levels = SKUS.map((sku) => [sku, stock[`${id}-${sku}`]] as const);
      const found = Object.fromEntries(
        levels.map(([sku, { onHand, reserved }]) => [sku, { shelf: onHand - OPENING, reserved }]),
      );
      const wanted = expectedLevels(events, SKUS);
      return isDeepStrictEqual(found, wanted) ? [] : [JSON.stringify({ events, wanted, found })];
    });
    expect(faults.sort((a, b) => a.length - b.length).slice(0, 3)).toEqual([]);
    expect(topics['dead-letters']).toEqual([]);
  } finally {
    await sandbox.close();
  }
});
