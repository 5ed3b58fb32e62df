import { eventually } from '../support/eventually';
import { count, move, order } from '../support/scenario';

const SKUS = Array.from({ length: 60 }, (_, index) => `S${index}`);

/**
 * Sells 60 SKUs, some of them short, while the marketplace misbehaves and refuses two rows, and calls `interrupt` half
 * way. Then checks that the marketplace ends with the ledger's availability and with every rejection.
 */
export async function expectChannelToConverge(deployment, marketplace, interrupt: () => Promise<unknown>) {
  const time = new Date().toISOString();
  for (const sku of ['S3', 'S40']) marketplace.refusing.add(sku);
  await deployment.send(SKUS.map((sku, index) => count(sku, index, time)));
  for (let round = 0; round < 4; round++) {
    if (round === 2) await interrupt();
    const some = SKUS.filter((_, index) => index % 4 === round);
    await deployment.send([
      ...some.map((sku) => order('placed', `o-${sku}`, time, [[sku, 6]])),
      ...some.map((sku) => move(`m${round}`, SKUS[59 - SKUS.indexOf(sku) + 6] ?? 'S59', 2, new Date().toISOString())),
    ]);
    await deployment.settle();
  }

  const { stock, topics } = await deployment.report();
  const ledger = (skus) => skus.map((sku) => [sku, stock[sku].available.web]);
  const shown = (skus) => skus.map((sku) => [sku, marketplace.listings.get(sku)?.available]);
  const accepted = SKUS.filter((sku) => !marketplace.refusing.has(sku));
  await eventually(() => expect(shown(accepted)).toEqual(ledger(accepted)));
  await eventually(() =>
    expect(marketplace.faults).toEqual(new Set(['throttle', 'fail', 'lose the answer', 'refuse'])),
  );
  marketplace.refusing.clear();
  await eventually(() => expect(shown(SKUS)).toEqual(ledger(SKUS)));

  const rejected = topics['orders.outcomes']
    .filter(({ outcome }) => outcome === 'rejected')
    .map(({ orderId }) => orderId);
  expect(rejected).toHaveLength(6);
  await eventually(() => expect([...marketplace.refunds.values()].sort()).toEqual(rejected.sort()));
  expect(marketplace.offences).toEqual([]);
  await eventually(async () =>
    expect(await deployment.values('alerts')).toContainEqual(expect.objectContaining({ kind: 'channel_stale' })),
  );
}
