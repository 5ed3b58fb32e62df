import assert from 'node:assert';
import { isDeepStrictEqual } from 'node:util';
import type { Context } from '../../../domain/service';
import { flag, type Infer, integer, optional, record, time } from '../../../runtime/codec/shape';
import { keyParts, type Rows, rowKey, scanAll, table } from '../../../runtime/table';
import { type Definition, definition, partsOf } from '../../../schemas/messages/definition';
import { type Fault, type Flat, Flattener } from './flatten';

export const MAX_KITS_PER_PART = 100_000;
const PAGE_ROWS = 5000;

const nodeShape = record('CatalogNode', {
  /** As its newest accepted record has it. */
  declared: optional(definition),
  updatedAt: optional(time),
  /** How many kits and names list it themselves, and how many come down to it when they are flattened. */
  holders: integer,
  kits: integer,
});
type Node = Infer<typeof nodeShape>;
export const nodeTable = table('node', nodeShape);
/** Has a key for each SKU and each kit or name that lists it. */
export const holderTable = table('holder', flag);

/** What a new definition would change. */
type Change = Readonly<{ holders: readonly string[]; kitsByPart: ReadonlyMap<string, number> }>;

/** Every kit and name, and what each lists. It never has a cycle, and is always within the limits. */
export class Graph {
  private readonly nodes: Rows<Node>;
  private readonly holders: Rows<boolean>;

  constructor(context: Context) {
    this.nodes = context.rows(nodeTable);
    this.holders = context.rows(holderTable);
  }

  node(sku: string): Node {
    return this.nodes.get(sku) ?? { declared: null, updatedAt: null, holders: 0, kits: 0 };
  }

  flattened(sku: string): Definition | null {
    const flattener = this.flattener();
    return flattener.definitionOf(sku, sound(flattener.flatten(sku)));
  }

  /** Returns the kits and names that hold the SKU at any depth, if its definition has changed. A fault changes nothing. */
  declare(sku: string, declared: Definition | null, updatedAt: number | null): readonly string[] | Fault {
    const before = this.node(sku).declared;
    const change = isDeepStrictEqual(before, declared) ? null : this.judge(sku, declared);
    if (change && 'fault' in change) return change;
    this.nodes.put(sku, { ...this.node(sku), declared, updatedAt });
    if (!change) return [];
    this.link(sku, before, -1);
    this.link(sku, declared, 1);
    for (const [part, kits] of change.kitsByPart) this.nodes.put(part, { ...this.node(part), kits });
    return change.holders;
  }

  private judge(sku: string, declared: Definition | null): Change | Fault {
    const before = this.flattener();
    const after = new Flattener((each) => (each === sku ? declared : this.node(each).declared));
    const own = after.flatten(sku);
    if ('fault' in own) return own;
    const holders = this.holdersOf(sku);
    const kitsByPart = new Map<string, number>();
    const tally = (kit: string, { parts }: Flat, sign: 1 | -1): void => {
      for (const part of parts.keys()) {
        if (part !== kit) kitsByPart.set(part, (kitsByPart.get(part) ?? this.node(part).kits) + sign);
      }
    };
    for (const kit of [sku, ...holders]) {
      const flat = kit === sku ? own : after.flatten(kit);
      if ('fault' in flat) return flat;
      tally(kit, flat, 1);
      tally(kit, sound(before.flatten(kit)), -1);
    }
    for (const [part, kits] of kitsByPart) {
      if (kits > MAX_KITS_PER_PART)
        return { fault: `${part} would be in ${kits} kits and names, and the limit is ${MAX_KITS_PER_PART}` };
    }
    return { holders, kitsByPart };
  }

  private holdersOf(sku: string): string[] {
    const found = new Set([sku]);
    for (const inner of found) {
      if (this.node(inner).holders === 0) continue;
      for (const [key] of scanAll(this.holders, rowKey(inner, ''), PAGE_ROWS)) found.add(keyParts(key)[1] ?? '');
    }
    return [...found].slice(1);
  }

  private link(kit: string, declared: Definition | null, sign: 1 | -1): void {
    for (const part of new Set(partsOf(declared).map(({ sku }) => sku))) {
      const node = this.node(part);
      this.nodes.put(part, { ...node, holders: node.holders + sign });
      if (sign > 0) this.holders.put(rowKey(part, kit), true);
      else this.holders.delete(rowKey(part, kit));
    }
  }

  private flattener(): Flattener {
    return new Flattener((sku) => this.node(sku).declared);
  }
}

function sound(flat: Flat | Fault): Flat {
  if ('fault' in flat) assert.fail(`the catalogue holds what it should have refused: ${flat.fault}`);
  return flat;
}
