import { type Codec, codec } from '../../runtime/codec/codec';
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
/** The outcomes' times follow the row, where an older connector does not look. Past the end of a row they read as 0. */
const withTimes: Codec<OwedLine> = {
  write(out, line): void {
    rowCodec.write(out, line);
    for (const { decidedAt } of line.outcomes) out.integer(decidedAt - line.since);
  },
  read(input): OwedLine {
    const line = rowCodec.read(input);
    return { ...line, outcomes: line.outcomes.map((owed) => ({ ...owed, decidedAt: line.since + input.integer() })) };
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
