import type { Evidence } from '../auditor';
import { Sums } from '../collections';
import type { Findings } from '../findings';
import { KIT_PREFIX } from '../traffic/kits';
import { freeStock } from './stock';

/** Each kit and name ends at what its parts allow under the newest records. */
export function checkKits(evidence: Evidence, findings: Findings): void {
  const { expected, output, settings } = evidence;
  const stock = freeStock(evidence);
  const addParts = (parts: Sums, sku: string, times: number): Sums => {
    const { components, sameAs, tracked } = expected.catalogue.get(sku) ?? {};
    if (components) for (const part of components) addParts(parts, part.sku, times * part.quantity);
    else if (sameAs) addParts(parts, sameAs, times);
    else if (tracked !== false) parts.add(sku, times);
    return parts;
  };
  for (const kit of [...expected.catalogue.keys()].filter((sku) => sku.startsWith(KIT_PREFIX))) {
    const allowed = [...addParts(new Sums(), kit, 1)].map(([sku, each]) =>
      expected.reported.has(sku) ? Math.floor(Math.max(0, stock.of(sku) - settings.buffer.minUnits) / each) : 0,
    );
    const due = allowed.length > 0 ? Math.min(...allowed) : 0;
    for (const channel of Object.keys(settings.channels)) {
      const last = output.availability.get(`${channel} ${kit}`)?.available ?? 0;
      findings.same('availability', `the last availability of ${kit} on ${channel}`, last, due);
    }
  }
}
