import { formatQuantity, fromUnits, multiply, ONE_UNIT } from '../../../runtime/codec/quantity';
import { type Definition, partsOf } from '../../../schemas/messages/definition';
import { MAX_PARTS } from '../../../schemas/topics/inbound';

const MAX_DEPTH = 10;
const MAX_PART_QUANTITY = fromUnits(1e9);

/** The SKUs at the bottom of a definition, untracked ones included. `isOneSku` is true of a stocked SKU and its names. */
export type Flat = Readonly<{ parts: ReadonlyMap<string, number>; depth: number; isOneSku: boolean }>;
export type Fault = Readonly<{ fault: string }>;

/** Flattens kits and names under one state of the catalogue, which must not change while it is in use. */
export class Flattener {
  /** Only what lies inside another SKU is kept, since nothing else is asked for twice. */
  private readonly inner = new Map<string, Flat>();

  constructor(private readonly declared: (sku: string) => Definition | null) {}

  /** `path` has the SKUs that this one lies inside, outermost first. */
  flatten(sku: string, path: readonly string[] = []): Flat | Fault {
    const known = this.inner.get(sku);
    if (known) return known;
    if (path.includes(sku)) return { fault: `this would make a cycle: ${[...path, sku].join(' > ')}` };
    const definition = this.declared(sku);
    const isLeaf = definition === null || definition.type === 'untracked';
    const flat = isLeaf
      ? { parts: new Map([[sku, ONE_UNIT]]), depth: 0, isOneSku: definition === null }
      : this.addUp(sku, definition, [...path, sku]);
    if (path.length > 0 && !('fault' in flat)) this.inner.set(sku, flat);
    return flat;
  }

  /** What the ledger is told of a SKU that has been flattened. */
  definitionOf(sku: string, { parts, isOneSku }: Flat): Definition | null {
    if (this.declared(sku) === null) return null;
    const stocked = [...parts].flatMap(([part, quantity]) => (this.declared(part) ? [] : { sku: part, quantity }));
    if (!stocked[0]) return { type: 'untracked' };
    if (isOneSku) return { type: 'name', sku: stocked[0].sku };
    return { type: 'kit', parts: stocked.sort((a, b) => (a.sku < b.sku ? -1 : 1)) };
  }

  private addUp(sku: string, definition: Definition, path: readonly string[]): Flat | Fault {
    const parts = new Map<string, number>();
    let depth = 0;
    let isOneSku = definition.type === 'name';
    for (const component of partsOf(definition)) {
      const flat = this.flatten(component.sku, path);
      if ('fault' in flat) return flat;
      depth = Math.max(depth, flat.depth + 1);
      isOneSku &&= flat.isOneSku;
      for (const [part, each] of flat.parts) {
        const total = (parts.get(part) ?? 0) + multiply(component.quantity, each);
        const fault = quantityFault(part, component.quantity, each, total);
        if (fault) return { fault: `${sku} would hold ${fault}` };
        parts.set(part, total);
      }
    }
    if (depth > MAX_DEPTH)
      return { fault: `${sku} would nest kits and names ${depth} deep, and the limit is ${MAX_DEPTH}` };
    if (parts.size > MAX_PARTS)
      return { fault: `${sku} would have ${parts.size} parts, and the limit is ${MAX_PARTS}` };
    return { parts, depth, isOneSku };
  }
}

function quantityFault(part: string, times: number, each: number, total: number): string | null {
  if (total > MAX_PART_QUANTITY) return `more than the limit of ${formatQuantity(MAX_PART_QUANTITY)} of ${part}`;
  if (((times % ONE_UNIT) * (each % ONE_UNIT)) % ONE_UNIT === 0) return null;
  return `${formatQuantity(times)} x ${formatQuantity(each)} of ${part}, which has more than three decimals`;
}
