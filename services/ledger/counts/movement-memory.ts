import type { Context } from '../../../domain/service';
import { changed, type Infer, integer, list, optional, quantity, record, time } from '../../../runtime/codec/shape';
import { type Rows, rowKey, table } from '../../../runtime/table';
import { DAY_MS } from '../../../schemas/values';
import { type Movement, movementShape, type Position, positionKey } from '../stock/position';
import type { Sku } from '../stock/sku';

/** A day more than the inbound topics keep, so that replaying all of one counts nothing twice. */
export const WINDOW_DAYS = 8;
export const WINDOW_MS = WINDOW_DAYS * DAY_MS;

const INLINE_MOVEMENTS = 6;
/** A SKU with more positions than this keeps one movement in each, so that its row stays small. */
const MANY_POSITIONS = 20;
const INLINE_COUNT_TIMES = 8;
const MAX_COUNT_TIMES = 1000;

const chunkShape = record('MovementChunk', {
  movements: list(movementShape),
  /** No movement before this chunk states a later time. */
  earlierUpTo: optional(time),
  expiresAt: time,
});
const countTimesShape = record('CountTimes', { times: list(time), expiresAt: time });
/** The delta and the movement are not known for an id that was stored below format level 2. */
const idShape = changed(2, {
  before: time,
  after: record('BookedId', {
    expiresAt: time,
    delta: optional(quantity),
    movement: optional(record('InChunk', { chunk: integer, index: integer })),
  }),
  upgrade: (expiresAt) => ({ expiresAt, delta: null, movement: null }),
  downgrade: ({ expiresAt }) => expiresAt,
});

export const chunkTable = table('movement_chunk', chunkShape, { expiresAt: (row) => row.expiresAt });
export const idTable = table('movement_id', idShape, { expiresAt: (row) => row.expiresAt });
const countTimesTable = table('count_times', countTimesShape, { expiresAt: (row) => row.expiresAt });
export const MEMORY_TABLES = [chunkTable, idTable, countTimesTable];

/**
 * What a position remembers of its past. The last few events are in the SKU's row, so the common event touches nothing
 * else. Older ones move to rows that expire, so an event's cost does not grow with its SKU's history.
 */
export class MovementMemory {
  private readonly chunks: Rows<Infer<typeof chunkShape>>;
  private readonly ids: Rows<Infer<typeof idShape>>;
  private readonly countTimes: Rows<Infer<typeof countTimesShape>>;

  constructor(private readonly context: Context) {
    this.chunks = context.rows(chunkTable);
    this.ids = context.rows(idTable);
    this.countTimes = context.rows(countTimesTable);
  }

  addMovement(sku: Sku, position: Position, movement: Movement): void {
    this.forgetExpired(position);
    const room = sku.row.positions.length > MANY_POSITIONS ? 1 : INLINE_MOVEMENTS;
    if (position.movements.length >= room) this.moveOut(sku, position);
    position.movements.push(movement);
  }

  addCountTime(sku: Sku, position: Position, at: number): void {
    this.forgetExpired(position);
    if (position.countTimes.at(-1) === at) return;
    if (position.countTimes.length >= INLINE_COUNT_TIMES) {
      const key = positionKey(sku.name, position);
      const times = [...(this.countTimes.get(key)?.times ?? []), ...position.countTimes.splice(0)];
      // Nightly counts move out about once a window, so the row must outlast two.
      this.countTimes.put(key, { times: times.slice(-MAX_COUNT_TIMES), expiresAt: this.context.now + 2 * WINDOW_MS });
    }
    position.countTimes.push(at);
    position.counts++;
  }

  findId(sku: Sku, position: Position, id: string): Readonly<{ delta: number | null }> | undefined {
    for (const movement of position.movements) if (movement.id === id) return movement;
    return position.chunks > 0 ? this.ids.get(rowKey(positionKey(sku.name, position), id)) : undefined;
  }

  /** The movements from a time on that are still remembered. Past about `limit`, those booked earliest are left out. */
  movementsSince(sku: Sku, position: Position, since: number, limit: number): Movement[] {
    const found = [...position.movements];
    for (let upTo = position.movedOutUpTo, index = position.chunks - 1; upTo !== null && upTo >= since; index--) {
      const chunk = found.length < limit && this.chunks.get(chunkKey(sku, position, index));
      if (!chunk) break;
      found.push(...chunk.movements);
      upTo = chunk.earlierUpTo;
    }
    return found.filter(({ at }) => at >= since);
  }

  /** Whether an increment with this time could be the repeat of one whose id has been forgotten. */
  mayHaveForgotten(sku: Sku, position: Position, statedAt: number): boolean {
    if (position.movedOutUpTo === null || statedAt > position.movedOutUpTo) return false;
    // Both shortcuts spare a busy position the walk: nothing so recent can have expired, or nothing at all has.
    if (statedAt > this.context.now - WINDOW_MS + DAY_MS) return false;
    if (this.chunks.get(chunkKey(sku, position, 0))?.earlierUpTo === null) return false;
    return this.sumAfter(sku, position, statedAt - 1) === null;
  }

  /** The sum of the movements after a time, or null if some of them may have been forgotten. */
  sumAfter(sku: Sku, position: Position, at: number): number | null {
    let sum = sumAfter(position.movements, at);
    for (let upTo = position.movedOutUpTo, index = position.chunks - 1; upTo !== null && upTo > at; index--) {
      const chunk = this.chunks.get(chunkKey(sku, position, index));
      if (!chunk) return null;
      sum += sumAfter(chunk.movements, at);
      upTo = chunk.earlierUpTo;
    }
    return sum;
  }

  /** The time of the first accepted count that holds a late movement, or the movement's own if that is forgotten. */
  timeOfCountHolding(sku: Sku, position: Position, at: number): number {
    let times = position.countTimes;
    if (times.length < position.counts && at <= (times[0] ?? at)) {
      times = [...(this.countTimes.get(positionKey(sku.name, position))?.times ?? []), ...times];
    }
    const index = times.findIndex((counted) => counted >= at);
    return index === 0 && times.length < position.counts ? at : (times[index] ?? at);
  }

  private forgetExpired(position: Position): void {
    const { movements } = position;
    const bookedBy = this.context.expiryTime - WINDOW_MS;
    for (let oldest = movements[0]; oldest && oldest.bookedAt <= bookedBy; oldest = movements[0]) {
      noteMovedOut(position, oldest);
      movements.shift();
    }
  }

  private moveOut(sku: Sku, position: Position): void {
    const key = positionKey(sku.name, position);
    const earlierUpTo = position.movedOutUpTo;
    const movements = position.movements.splice(0);
    // The ids expire with their chunk, so a chunk that is still there shows that its ids are too.
    const expiresAt = Math.max(...movements.map(({ bookedAt }) => bookedAt)) + WINDOW_MS;
    for (const [index, movement] of movements.entries()) {
      noteMovedOut(position, movement);
      const { id, delta } = movement;
      if (id !== null) this.ids.put(rowKey(key, id), { expiresAt, delta, movement: { chunk: position.chunks, index } });
      movement.id = null;
    }
    this.chunks.put(chunkKey(sku, position, position.chunks++), { movements, earlierUpTo, expiresAt });
  }
}

export function chunkKey(sku: Sku, position: Position, index: number): string {
  return rowKey(positionKey(sku.name, position), String(index));
}

function noteMovedOut(position: Position, { at, aheadMs }: Movement): void {
  position.movedOutUpTo = Math.max(position.movedOutUpTo ?? at, at + aheadMs);
}

function sumAfter(movements: readonly Movement[], at: number): number {
  let sum = 0;
  for (const movement of movements) if (movement.at > at) sum += movement.delta;
  return sum;
}
