import type { Settings } from '../../domain/settings';
import { byKeyPart, type Destination, moving, type Relocation } from '../../runtime/backup/relocation';
import { added, flag, type Infer, integer, optional, record, text, time } from '../../runtime/codec/shape';
import { type Table, table } from '../../runtime/table';
import { definition } from '../../schemas/messages/definition';
import { terms } from '../../schemas/messages/ledger-stock';
import { DEFINITION_TABLES, DEFINITIONS_KEY } from './definitions/definitions';

export const ONLY_ROW = '';

const entryShape = record('CatalogEntry', {
  revision: integer,
  name: optional(text),
  terms: optional(terms),
  updatedAt: optional(time),
  /** As its record has it, and as the ledger hears it. */
  definition: added(2, optional(definition), null),
  flattened: added(2, optional(definition), null),
  /** The entry of a removed SKU is kept, so that its revision goes on rising if the SKU comes back. */
  removed: added(2, flag, false),
});
export type Entry = Infer<typeof entryShape>;
export const entryTable = table('entry', entryShape);
/** Since when each SKU has had stock and no entry. */
export const waitingTable = table('waiting', time);
/** `releaseAt` is set while the SKUs that waited under `catalog-only` are being created. */
export const backlogTable = table('backlog', record('Backlog', { skus: integer, releaseAt: optional(time) }), {
  dueAt: (backlog) => backlog.releaseAt,
});
/** The SKUs that have ever had a definition. All their later records go the same way, so that none overtakes another. */
export const declaredTable = table('declared', flag);
export const TABLES = [entryTable, waitingTable, backlogTable, declaredTable, ...DEFINITION_TABLES];

export function relocate(to: Destination<Settings>): Relocation {
  const backlogs = new Map<number, number>();
  return {
    moves: [
      byKeyPart(to, entryTable),
      byKeyPart(to, declaredTable),
      ...DEFINITION_TABLES.map((each: Table<unknown>) =>
        moving(each, { move: (key, row) => to.put(each, DEFINITIONS_KEY, key, row) }),
      ),
      moving(waitingTable, {
        move(sku, since): void {
          const partition = to.put(waitingTable, sku, sku, since);
          backlogs.set(partition, (backlogs.get(partition) ?? 0) + 1);
        },
      }),
      moving(backlogTable, {}),
    ],
    finish(): void {
      for (const [partition, skus] of backlogs) to.putIn(backlogTable, partition, ONLY_ROW, { skus, releaseAt: null });
    },
  };
}
