import fc from 'fast-check';
import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { at, auction, BASE_SETTINGS, count, order, summarise } from '../support/scenario';

const SEED = Number(process.env.SEED ?? 20260302);

/** Sends each list of events at once, so that their messages cross, and never moves the clock. */
async function together(onShortage: string, ...batches: { topic: string; value: unknown }[][]) {
  const settings = { ...BASE_SETTINGS, orders: { onShortage } };
  const sandbox = await Sandbox.start({ settings, now: Date.parse(at('23:00')) });
  try {
    for (const events of batches) await sandbox.send(...events);
    return summarise(await sandbox.run(reportOf(sandbox.connection)));
  } finally {
    await sandbox.close();
  }
}

const place = (id, skus: string[], more = {}) =>
  order(
    'placed',
    id,
    '02:00',
    skus.map((sku, line) => [sku, 1, String(line)]),
    more,
  );
const list = (lotId, skus: string[]) => {
  const assets = [...new Set(skus)].map((sku) => ({ sku, quantity: 1 }));
  return auction('listed', '02:00', {
    lotId,
    seller: 's',
    assets,
    currency: 'EUR',
    startPrice: 1,
    endsAt: at('9d 00:00'),
  });
};

test('no order is refunded for a unit that an all-or-nothing order or lot held and then gave up', async () => {
  const stock = [count('A', 1, '01:00'), count('B', 0, '01:00'), count('C', 1, '01:00'), count('D', 1, '01:00')];
  const doomed = [place('X', ['A', 'B']), place('W', ['C', 'C']), list('L', ['D', 'B'])];
  const result = await together('cancel-order', stock, [
    ...doomed,
    place('Y', ['A']),
    place('V', ['C']),
    place('U', ['D']),
  ]);
  expect(result.outcomes.filter((each) => each.endsWith('reserved'))).toEqual([
    'U/0 reserved',
    'V/0 reserved',
    'Y/0 reserved',
  ]);
  expect(result).toMatchObject({
    lots: { L: { status: 'refused' } },
    notifications: ['oversell_apology', 'oversell_apology'],
  });
});

test(`orders and lots that compete each get all or nothing, and none is refused while its goods are free (seed ${SEED})`, async () => {
  const SKUS = ['A', 'B', 'C'];
  const contender = fc.record({
    lot: fc.boolean(),
    skus: fc.array(fc.constantFrom(...SKUS), { minLength: 1, maxLength: 3 }),
  });
  const race = fc.record({
    stock: fc.tuple(fc.nat(2), fc.nat(2), fc.nat(2)),
    all: fc.array(contender, { minLength: 2, maxLength: 6 }),
  });
  const races = fc.sample(race, { seed: SEED, numRuns: 200 });
  const counts = races.flatMap(({ stock }, n) => SKUS.map((sku, index) => count(`${n}${sku}`, stock[index], '01:00')));
  const contenders = races.flatMap(({ all }, n) =>
    all.map(({ lot, skus }, index) => ({
      id: `${n}.${index}`,
      lot,
      skus: (lot ? [...new Set(skus)] : skus).map((sku) => `${n}${sku}`),
    })),
  );
  const { outcomes, lots, stock } = await together(
    'cancel-order',
    counts,
    contenders.map(({ id, lot, skus }) => (lot ? list : place)(id, skus)),
  );

  const taken = Object.fromEntries(Object.keys(stock).map((sku) => [sku, 0]));
  const faults = contenders.filter(({ id, lot, skus }) => {
    const own = outcomes.filter((each) => each.startsWith(`${id}/`));
    const all = (outcome) => own.length === skus.length && own.every((each) => each.endsWith(outcome));
    if (lot ? lots[id].status === 'open' : all('reserved')) {
      for (const sku of skus) taken[sku]++;
      return false;
    }
    const fits = skus.every((sku) => skus.filter((other) => other === sku).length <= stock[sku].available.web);
    return fits || !(lot ? lots[id].status === 'refused' : all('rejected'));
  });
  expect(faults).toEqual([]);
  expect(
    Object.entries(stock).filter(([sku, { onHand, reserved }]) => reserved !== taken[sku] || reserved > onHand),
  ).toEqual([]);
});

test.each(['cancel-line', 'cancel-order'])(
  'under %s, merged orders hand their last units over in any order of arrival',
  async (policy) => {
    const rounds = [0, 1, 2];
    const cases = rounds.flatMap((x) => rounds.flatMap((y) => rounds.map((z) => ({ n: `${x}${y}${z}`, x, y, z }))));
    const counts = cases.flatMap(({ n }) => ['A', 'B', 'C'].map((sku) => count(`${n}${sku}`, 1, '01:00')));
    const batches = rounds.map((round) =>
      cases.flatMap(({ n, x, y, z }) => [
        ...(x === round ? [place(`${n}X`, [`${n}A`, `${n}C`])] : []),
        ...(y === round ? [place(`${n}Y`, [`${n}B`])] : []),
        ...(z === round ? [place(`${n}Z`, [`${n}A`, `${n}B`], { replaces: [`${n}X`, `${n}Y`] })] : []),
      ]),
    );
    const { stock, notifications, alerts, topics } = await together(policy, counts, ...batches);
    expect(cases.map(({ n }) => ['A', 'B', 'C'].map((sku) => stock[`${n}${sku}`].reserved))).toEqual(
      cases.map(() => [1, 1, 0]),
    );
    expect({ notifications, alerts }).toEqual({ notifications: [], alerts: {} });
    // A unit is on sale once, before it is ordered, and never again.
    expect(
      topics['availability.web'].filter(
        ({ sku, version, available }) => !sku.endsWith('C') && version > 1 && available > 0,
      ),
    ).toEqual([]);
  },
);
