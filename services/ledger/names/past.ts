import { type Infer, identifier, list, optional, record, time } from '../../../runtime/codec/shape';
import { keyParts, type Rows, rowKey, scanAll } from '../../../runtime/table';
import { chunkKey, chunkTable, idTable, WINDOW_MS } from '../counts/movement-memory';
import type { Ledger } from '../ledger';
import { movementShape, type Position, positionKey } from '../stock/position';
import type { Sku } from '../stock/sku';

/** All that a position remembers of its movements, gathered from the rows that counts/movement-memory.ts keeps. */
export const pastShape = record('Past', {
  /** In the order of their booking, with their ids. */
  movements: list(movementShape),
  /** The ids that were stored below format level 2, which name no movement. */
  otherIds: list(record('LooseId', { id: identifier, row: idTable.shape })),
  /** No movement that is forgotten states a later time. */
  forgottenUpTo: optional(time),
});
export type Past = Infer<typeof pastShape>;

/** Deletes the rows of a position's past, and returns it. */
export function takePast({ context }: Ledger, sku: Sku, position: Position): Past {
  const take = <T>(rows: Rows<T>): [string, T][] => {
    const found = position.chunks === 0 ? [] : [...scanAll(rows, rowKey(positionKey(sku.name, position), ''))];
    for (const [key] of found) rows.delete(key);
    return found.map(([key, row]) => [keyParts(key).at(-1) ?? '', row]);
  };
  const chunks = new Map(take(context.rows(chunkTable)).sort(([a], [b]) => Number(a) - Number(b)));
  const otherIds: Past['otherIds'] = [];
  for (const [id, row] of take(context.rows(idTable))) {
    const movement = row.movement && chunks.get(String(row.movement.chunk))?.movements[row.movement.index];
    if (movement) movement.id = id;
    else otherIds.push({ id, row: { ...row, movement: null } });
  }
  const [oldest] = chunks.values();
  return {
    movements: [...chunks.values(), position].flatMap(({ movements }) => movements),
    otherIds,
    forgottenUpTo: oldest ? oldest.earlierUpTo : position.movedOutUpTo,
  };
}

export function addPast({ context, memory }: Ledger, sku: Sku, position: Position, past: Past): void {
  const { movements, otherIds, forgottenUpTo } = past;
  if (forgottenUpTo !== null) position.movedOutUpTo = Math.max(forgottenUpTo, position.movedOutUpTo ?? 0);
  for (const { id, row } of otherIds) {
    if (!memory.findId(sku, position, id)) context.rows(idTable).put(rowKey(positionKey(sku.name, position), id), row);
  }
  if (otherIds.length > 0 && position.chunks === 0) {
    // Ids are looked for only once a position has a chunk.
    const empty = { movements: [], earlierUpTo: position.movedOutUpTo, expiresAt: context.now + WINDOW_MS };
    context.rows(chunkTable).put(chunkKey(sku, position, position.chunks++), empty);
  }
  for (const movement of movements) memory.addMovement(sku, position, { ...movement });
}
