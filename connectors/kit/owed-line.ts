import { type Codec, codec } from '../../runtime/codec/codec';
import { fromUnits, quantityOf, roundedUp } from '../../runtime/codec/quantity';
import { type Infer, identifier, integer, list, record, time } from '../../runtime/codec/shape';
import { outcomeKind } from '../../schemas/topics/outbound';
import { type QueueSpot, RANKS, type RowKind } from './backlog';
import type { OrderOutcome } from './options';
import { retryFields } from './retry';

/** The outcomes of one order line that the channel has yet to take. */
export const owedLine = record('OwedLine', {
  /** In the order in which they were decided. */
  outcomes: list(
    record('Owed', {
      id: identifier,
      orderId: identifier,
      lineId: identifier,
      sku: identifier,
      quantity: integer,
      outcome: outcomeKind,
    }),
  ),
  since: time,
  ...retryFields,
});
export type Owed = OrderOutcome & Readonly<{ decidedAt: number }>;
export type OwedLine = Omit<Infer<typeof owedLine>, 'outcomes'> & { outcomes: Owed[] };

const rowCodec = codec(owedLine);
/**
 * The outcomes' times follow the row, and then by how much each quantity was rounded up. An older connector does not
 * look there, and past the end of a row they read as 0.
 */
const withTimes: Codec<OwedLine> = {
  write(out, line): void {
    rowCodec.write(out, line);
    for (const { decidedAt } of line.outcomes) out.integer(decidedAt - line.since);
    for (const owed of line.outcomes) out.integer(fromUnits(owed.quantity) - exactOf(owed));
  },
  read(input): OwedLine {
    const line = rowCodec.read(input);
    const dated = line.outcomes.map((owed) => ({ ...owed, decidedAt: line.since + input.integer() }));
    return { ...line, outcomes: dated.map((owed) => withQuantity(owed, fromUnits(owed.quantity) - input.integer())) };
  },
};

export const owedLines: RowKind<OwedLine> = {
  name: 'line',
  codec: withTimes,
  spotOf({ outcomes, since, suspect }): QueueSpot {
    if (outcomes.some(isRejection)) return { rank: RANKS.rejection, turn: since };
    return { rank: suspect ? RANKS.retry : RANKS.outcome, turn: since };
  },
};

export function isRejection({ outcome }: Pick<OrderOutcome, 'outcome'>): boolean {
  return outcome === 'rejected';
}

export function exactOf({ quantity, exact }: OrderOutcome): number {
  return quantityOf(quantity, exact ?? null);
}

export function withQuantity<T extends OrderOutcome>(outcome: T, thousandths: number): T {
  const { quantity, exact } = roundedUp(thousandths);
  const changed: T & { exact?: string } = { ...outcome, quantity, exact };
  if (exact === null) delete changed.exact;
  return changed;
}
