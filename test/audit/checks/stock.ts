import type { Evidence } from '../auditor';
import { Sums } from '../collections';
import type { Findings } from '../findings';
import { KIT_PREFIX } from '../traffic/kits';

const EMPTY = { level: 0, levelsByCount: [0], picked: 0 };

export function checkDeadLetters({ expected, output }: Evidence, findings: Findings): void {
  const { unusable, retried } = expected;
  for (const id of unusable) findings.same('lost', `whether ${id} is a dead letter`, output.deadLetters.has(id), true);
  for (const letter of output.deadLetters) {
    // An operator who accepts a loss leaves a letter that stands for it.
    const due = unusable.has(letter) || retried.has(letter) || letter.includes('"acceptedAt"');
    if (!due) findings.report('lost', `good input became a dead letter: ${letter}`);
  }
}

/** The ledger's entries add up to what the input calls for. */
export function checkStock({ expected, shelves, output, live, settings }: Evidence, findings: Findings): void {
  for (const id of expected.increments) findings.exactly(`the bookings of increment ${id}`, output.bookings.of(id), 1);
  for (const key of new Set([...shelves.keys(), ...output.onHand.keys()])) {
    const { level, levelsByCount, picked } = shelves.get(key) ?? EMPTY;
    const onHand = output.onHand.of(key);
    const { withheld = 0, picked: found = 0 } = live.stock.get(key) ?? {};
    // Which counts are discarded depends on the order of arrival. The level that the newest implies does not.
    const byOlderCount = settings.staleCounts === 'discard' && levelsByCount.includes(onHand);
    if (!byOlderCount) findings.same('balances', `on hand at ${key}`, onHand, level);
    findings.same('balances', `the withheld units at ${key}`, withheld, Math.max(0, onHand - level));
    findings.same('picks', `the picked units at ${key}`, found, picked);
  }
}

export function checkIncoming({ expected: { deliveries }, live }: Evidence, findings: Findings): void {
  for (const key of new Set([...deliveries.positions(), ...live.stock.keys()]))
    findings.same(
      'incoming',
      `the incoming units at ${key}`,
      live.stock.get(key)?.incoming ?? 0,
      deliveries.incoming(key),
    );
}

export function checkBalances({ output, live }: Evidence, findings: Findings): void {
  for (const [source, positions] of Object.entries({ ledger: live.stock, changelog: live.history })) {
    for (const key of new Set([...positions.keys(), ...output.onHand.keys()])) {
      const { onHand = 0, reserved = 0 } = positions.get(key) ?? {};
      const summed = `${output.onHand.of(key)}/${output.reserved.of(key)}`;
      findings.same('balances', `on hand/reserved at ${key} in the ${source}`, `${onHand}/${reserved}`, summed);
    }
  }
}

/** By SKU, before the buffer. */
export function freeStock({ shelves, output }: Evidence): Sums {
  const stock = new Sums();
  for (const [key, onHand] of output.onHand) {
    const { level, picked } = shelves.get(key) ?? EMPTY;
    stock.add(key.split('/')[0], Math.min(onHand, level) - output.reserved.of(key) + picked);
  }
  return stock;
}

export function checkAvailability(evidence: Evidence, findings: Findings): void {
  const { expected, output, settings, restored } = evidence;
  if (!restored) for (const jump of output.versionJumps) findings.report('versions', jump);
  for (const [sku, units] of freeStock(evidence)) {
    // A kit has entries if an order overtook its definition. checks/kits.ts has its availability.
    if (sku.startsWith(KIT_PREFIX)) continue;
    const listed = expected.catalogue.get(sku)?.channels;
    for (const channel of Object.keys(settings.channels)) {
      const offered = !listed || listed.includes(channel);
      // An order alone publishes nothing.
      const unpublished = offered && expected.reported.has(sku) ? 'missing' : 0;
      const last = output.availability.get(`${channel} ${sku}`)?.available ?? unpublished;
      const due = offered ? Math.max(0, Math.floor(units - settings.buffer.minUnits)) : 0;
      findings.same('availability', `the last availability of ${sku} on ${channel}`, last, due);
    }
  }
}
