import { sum } from '../../../domain/sum';
import { formatQuantity } from '../../../runtime/codec/quantity';
import type { DeliveryFact, FactLine } from '../../../schemas/messages/ledger-deliveries';
import { MAX_DELIVERY_SKUS } from '../../../schemas/topics/deliveries';

// A delivery keeps what its events said, in one order whatever their order of arrival.

const TYPES: readonly DeliveryFact['type'][] = ['expected', 'dispatched', 'received', 'closed'];
/** An `expected` with fewer than this many after it is kept, in case a late event with no lines refers to it. */
const KEPT_EXPECTED = 5;

const MAX_FACTS = 1000;
/** Keeps a delivery's row well inside one journal record. */
const MAX_LINE_BYTES = 2 * 2 ** 20;
const BYTES_BESIDE_SKU = 14;

export type Added = Readonly<{ facts: DeliveryFact[]; conflict: string | null }>;

/** Events of one type, time and reference are parts of one, as a system may send an event for each line. */
export function withFact(facts: readonly DeliveryFact[], fact: DeliveryFact): Added {
  const twin = facts.find((known) => compare(known, fact) === 0);
  const { merged, conflict } = twin ? merge(twin, fact) : { merged: fact, conflict: null };
  return { facts: withoutSuperseded([...facts.filter((known) => known !== twin), merged].sort(compare)), conflict };
}

/** Why a delivery cannot keep these, or null if it can. */
export function sizeFault(facts: readonly DeliveryFact[]): string | null {
  const lines = facts.flatMap((fact) => fact.lines ?? []);
  const advice = 'send the rest under another deliveryId';
  if (facts.length > MAX_FACTS) return `a delivery may have ${MAX_FACTS} events; ${advice}`;
  if (new Set(lines.map(({ sku }) => sku)).size > MAX_DELIVERY_SKUS)
    return `a delivery may have ${MAX_DELIVERY_SKUS} SKUs; ${advice}`;
  const bytes = sum(lines, ({ sku }) => Buffer.byteLength(sku) + BYTES_BESIDE_SKU);
  return bytes > MAX_LINE_BYTES ? `a delivery may have ${MAX_LINE_BYTES / 2 ** 20} MiB of lines; ${advice}` : null;
}

/** Of the quantities that events with one type, time and reference give a SKU, the one that stands. */
export function offeringLess({ type }: DeliveryFact, quantities: readonly number[]): number {
  return type === 'dispatched' ? Math.max(...quantities) : Math.min(...quantities);
}

export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

function compare(a: DeliveryFact, b: DeliveryFact): number {
  const byReference = a.type === 'expected' ? 0 : compareText(a.reference ?? '', b.reference ?? '');
  return a.at - b.at || TYPES.indexOf(a.type) - TYPES.indexOf(b.type) || byReference || compareText(a.to, b.to);
}

/** Where the two disagree, the reading that offers less stands. */
function merge(known: DeliveryFact, fact: DeliveryFact): Readonly<{ merged: DeliveryFact; conflict: string | null }> {
  let conflict: string | null = null;
  const lines = new Map<string, FactLine>(known.lines?.map((line) => [line.sku, line]));
  for (const { sku, quantity, listing } of fact.lines ?? []) {
    const before = lines.get(sku)?.quantity ?? quantity;
    const stands = offeringLess(fact, [before, quantity]);
    lines.set(sku, { sku, quantity: stands, listing: Math.min(listing, lines.get(sku)?.listing ?? listing) });
    if (before === quantity) continue;
    conflict ??=
      `another "${fact.type}" with this time and reference has ${formatQuantity(before)} of ${sku}, so ` +
      `${formatQuantity(stands)} stands; give a correction a later time, and a further part its own reference`;
  }
  const merged = {
    ...known,
    from: [known.from, fact.from].filter((from) => from !== null).sort(compareText)[0] ?? null,
    dueAt: fact.dueAt === null ? known.dueAt : Math.max(fact.dueAt, known.dueAt ?? fact.dueAt),
    movedAt: Math.min(known.movedAt, fact.movedAt),
    lines: (known.lines ?? fact.lines) && [...lines.values()],
  };
  return { merged, conflict };
}

/** A system may restate an order every hour for months. Those that say nothing lasting are dropped. */
function withoutSuperseded(facts: readonly DeliveryFact[]): DeliveryFact[] {
  const announced = new Set<string>();
  let later = facts.filter(({ type }) => type === 'expected').length;
  return facts.filter((fact, index) => {
    if (fact.type !== 'expected') return true;
    const before = announced.size;
    for (const { sku, quantity } of fact.lines ?? []) if (quantity > 0) announced.add(sku);
    const next = facts[index + 1];
    const replaced = next?.type === 'expected' && (next.lines !== null || fact.lines === null);
    return --later < KEPT_EXPECTED || announced.size > before || !replaced;
  });
}
