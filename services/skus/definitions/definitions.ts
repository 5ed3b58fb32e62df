import type { Context } from '../../../domain/service';
import { record, time } from '../../../runtime/codec/shape';
import { type Timer, timer } from '../../../runtime/service';
import { origin } from '../../../runtime/stages/origin';
import { table } from '../../../runtime/table';
import { type Description, description, type SkuMessage, skusLive } from '../../../schemas/messages/skus';
import { catalogSkus } from '../../../schemas/topics/inbound';
import { MINUTE_MS } from '../../../schemas/values';
import { Graph, holderTable, nodeTable } from './graph';

/** The partition that owns this key has every definition. Two that would make a cycle together meet there, in turn. */
export const DEFINITIONS_KEY = '';

/** A record that has a fault beside the others, until those that were in the log with it have been read. */
const parkedTable = table('parked', record('ParkedRecord', { description, origin, since: time }), {
  dueAt: ({ since }) => since,
});
/** Since when a kit or a name has had to be flattened again, because something inside it changed. */
const outdatedTable = table('outdated', time, { dueAt: (since) => since });
export const DEFINITION_TABLES = [nodeTable, holderTable, parkedTable, outdatedTable];

export function isOlder(
  record: Pick<Description, 'updatedAt'>,
  than: Pick<Description, 'updatedAt'> | undefined,
): boolean {
  return record.updatedAt !== null && record.updatedAt < (than?.updatedAt ?? record.updatedAt);
}

export type Definitions = Readonly<{
  onDeclared(message: SkuMessage<'declared'>): void;
  timers: readonly Timer<unknown>[];
}>;

/** Accepts or refuses the records of kits, names and untracked goods, and sends each SKU's partition its flattened definition. */
export function openDefinitions(context: Context): Definitions {
  const graph = new Graph(context);
  const parked = context.rows(parkedTable);
  const outdated = context.rows(outdatedTable);

  /** Returns the fault for which it cannot. */
  function accept(description: Description): string | null {
    const { sku, definition, updatedAt } = description;
    if (isOlder(description, graph.node(sku))) return null;
    const holders = graph.declare(sku, definition, updatedAt);
    if ('fault' in holders) return holders.fault;
    context.send(skusLive, sku, { type: 'accepted', description, flattened: graph.flattened(sku) });
    for (const holder of holders) outdated.put(holder, context.now);
    return null;
  }

  function onDeclared({ description, origin }: SkuMessage<'declared'>): void {
    const { sku } = description;
    const waiting = parked.get(sku);
    const isNewest = !isOlder(description, waiting?.description);
    if (waiting && isNewest) parked.delete(sku);
    const fault = accept(description);
    if (fault === null) return;
    if (isNewest) parked.put(sku, { description, origin, since: context.now });
    else context.refuseFrom(origin, description, fault);
  }

  return {
    onDeclared,
    timers: [
      // A file that turns a kit or a rename around has records on several partitions, which arrive in any order.
      timer({
        table: parkedTable,
        after: [[catalogSkus], [skusLive], [skusLive]],
        timeoutMs: MINUTE_MS,
        fire(sku, { description, origin }): void {
          parked.delete(sku);
          const fault = accept(description);
          if (fault !== null) context.refuseFrom(origin, description, fault);
        },
      }),
      timer({
        table: outdatedTable,
        fire(sku): void {
          outdated.delete(sku);
          context.send(skusLive, sku, { type: 'reflattened', sku, flattened: graph.flattened(sku) });
        },
      }),
    ],
  };
}
