import { iso, type Script, type Story, WAREHOUSES } from './script';

/** The depot is counted only by complete snapshots, which choose among this many SKUs. */
const DEPOT_SKUS = 6;

export const STOCK_STORIES: Story[] = [
  { weight: 8, common: true, tell: increment },
  { weight: 4, common: true, tell: count },
  { weight: 1, common: true, level: 2, tell: fraction },
  { weight: 1, common: true, tell: catalogue },
  { weight: 1, tell: snapshot },
  { weight: 1, tell: (script) => script.add('stock.increments', { eventId: script.id('bad'), delta: 'many' }) },
];

function increment(script: Script): void {
  const { random } = script;
  script.increment(script.sku(), random.pick(WAREHOUSES), random.pick([-2, -1, 1, 2, 3, 5]), script.lately());
}

/** Quarters, which the auditor's floats add exactly. */
function fraction(script: Script): void {
  const { random } = script;
  script.increment(script.sku(), random.pick(WAREHOUSES), random.pick([-0.75, 0.25, 0.5, 1.5]), script.lately());
}

function count(script: Script): void {
  const [quantity, at] = [script.random.between(0, 9), script.lately()];
  // Two counts of one moment must agree, or the later to arrive would win. So the moment names the quantity.
  script.count(script.sku(), script.random.pick(WAREHOUSES), quantity, at - (at % 10) - 10 + quantity);
}

function catalogue(script: Script): void {
  const channels = script.now % 3 === 0 ? ['web'] : null;
  script.add('catalog.skus', { sku: script.sku(), channels, updatedAt: iso(script.now) });
}

function snapshot(script: Script): void {
  const { random, batch, now } = script;
  if (batch.some(({ topic }) => topic === 'stock.snapshot-ends')) return;
  const scope = { snapshotId: script.id('s'), warehouse: 'depot', countedAt: iso(now) };
  // The first SKU is always named, because a snapshot that zeroes everything waits for an operator.
  const named = Array.from({ length: DEPOT_SKUS }, (_, n) => n).filter((n) => n === 0 || random.chance(0.5));
  for (const n of named) script.add('stock.snapshots', { ...scope, sku: `sku-${n}`, quantity: random.between(1, 3) });
  script.add('stock.snapshot-ends', { ...scope, rows: named.length });
}
