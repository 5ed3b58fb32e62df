import { sum } from '../../../domain/sum';
import { groupBy } from '../../../runtime/collections';
import type { DeliveryFact, FactLine } from '../../../schemas/messages/ledger-deliveries';
import { offeringLess } from './facts';
import type { DeliveryRow } from './tables';

// Goods may be ordered under one name and received under another, so all of a SKU's names share one line.

type Names = DeliveryRow['names'];

/** Gives the SKU that books a name's line. */
export function resolverOf(names: Names): (sku: string) => string {
  const byName = new Map(names.map(({ sku, sameAs }) => [sku, sameAs]));
  return (sku) => byName.get(sku) ?? sku;
}

/** The names once all that `from` booked has passed to `to`. */
export function redirected(names: Names, from: string, to: string): Names {
  const all = names.some(({ sku }) => sku === from) ? names : [...names, { sku: from, sameAs: from }];
  return all
    .map((name) => (name.sameAs === from ? { ...name, sameAs: to } : name))
    .filter(({ sku, sameAs }) => sku !== sameAs);
}

/** The facts as if every event had used the SKUs that book its lines. With `only`, other SKUs' lines are left out. */
export function underOwnSkus(facts: readonly DeliveryFact[], names: Names, only?: ReadonlySet<string>): DeliveryFact[] {
  const resolve = resolverOf(names);
  return facts.map((fact) => {
    const lines = fact.lines && only ? fact.lines.filter(({ sku }) => only.has(resolve(sku))) : fact.lines;
    if (!lines || names.length === 0) return { ...fact, lines };
    const bySku = groupBy(lines, ({ sku }) => resolve(sku));
    return { ...fact, lines: Array.from(bySku, ([sku, own]) => ({ sku, quantity: totalOf(fact, own), listing: 0 })) };
  });
}

/** Names in one event add up, and those in different events repeat one another. */
function totalOf(fact: DeliveryFact, lines: readonly FactLine[]): number {
  const events = [...groupBy(lines, ({ listing }) => listing).values()];
  return offeringLess(
    fact,
    events.map((own) => sum(own, ({ quantity }) => quantity)),
  );
}
