import { codec } from '../../runtime/codec/codec';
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
export type OwedLine = Infer<typeof owedLine>;

export const owedLines: RowKind<OwedLine> = {
  name: 'line',
  codec: codec(owedLine),
  spotOf({ outcomes, since, suspect }): QueueSpot {
    if (outcomes.some(isRejection)) return { rank: RANKS.rejection, turn: since };
    return { rank: suspect ? RANKS.retry : RANKS.outcome, turn: since };
  },
};

export function isRejection({ outcome }: Pick<OrderOutcome, 'outcome'>): boolean {
  return outcome === 'rejected';
}
