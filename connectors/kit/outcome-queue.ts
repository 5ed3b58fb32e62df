import { codec } from '../../runtime/codec/codec';
import { type Infer, identifier, integer, list, record, time } from '../../runtime/codec/shape';
import type { Connection } from '../../runtime/service';
import { rowKey } from '../../runtime/table';
import { type Alert, outcomeKind } from '../../schemas/topics/outbound';
import { type Backlog, type QueueSpot, RANKS, type RowKind } from './backlog';
import { itemsSent } from './metrics';
import type { OrderOutcome, Plan } from './options';
import type { PreparedCall, PushQueue } from './push-queue';
import { Backoff, NO_RETRY, park, retryFields } from './retry';
import type { Setback } from './verdict';

/** After this many tries, an outcome that needs no action stops holding back the rejection behind it. */
const STRIKES_TO_OVERTAKE = 3;
/** A rejection that has failed this often needs a person, though the tries go on. */
const STRIKES_TO_ALERT = 8;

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

function isRejection({ outcome }: OrderOutcome): boolean {
  return outcome === 'rejected';
}

export class OutcomeQueue implements PushQueue {
  readonly backoff = new Backoff();

  constructor(
    private readonly plan: Plan,
    private readonly connection: Pick<Connection, 'clock' | 'logger'>,
    readonly backlog: Backlog<OwedLine>,
    private readonly onAlert: (alert: Alert) => void,
  ) {}

  receive(outcome: OrderOutcome, at: number): void {
    const { onOutcome, onlyRejections } = this.plan;
    if (!isRejection(outcome) && (onlyRejections || !onOutcome)) return;
    const key = rowKey(outcome.orderId, outcome.lineId);
    const line = this.backlog.get(key) ?? { outcomes: [], since: at, ...NO_RETRY };
    if (line.outcomes.some(({ id }) => id === outcome.id)) return;
    const fresh = isRejection(outcome) ? { notBefore: 0, strikes: Math.min(line.strikes, STRIKES_TO_OVERTAKE) } : {};
    this.backlog.put(key, { ...line, outcomes: [...line.outcomes, outcome], ...fresh });
    if (!onOutcome) this.alert(outcome, 'its connector has no onOutcome handler');
  }

  take(): PreparedCall | null {
    const [first] = this.backlog.first(1);
    if (!first || !this.plan.onOutcome) return null;
    const [key, line] = first;
    const overtaking = line.strikes >= STRIKES_TO_OVERTAKE ? line.outcomes.find(isRejection) : undefined;
    const outcome = overtaking ?? line.outcomes[0];
    if (!outcome) throw new Error(`the line ${key} is queued with no outcome`);
    this.backlog.markInFlight(key, line);
    return {
      saveFirst: false,
      send: async (signal) => void (await this.plan.onOutcome?.({ ...outcome }, { signal })),
      complete: (setback) => {
        this.backlog.release(key, (now) =>
          setback ? this.onSetback(now, outcome, setback) : this.onTaken(now, outcome),
        );
        itemsSent.inc({ channel: this.plan.channel, kind: 'outcome', result: setback?.kind ?? 'taken' });
      },
    };
  }

  private onTaken(line: OwedLine, outcome: OrderOutcome): OwedLine | null {
    this.backoff.succeeded();
    const outcomes = line.outcomes.filter(({ id }) => id !== outcome.id);
    return outcomes.length === 0 ? null : { ...line, outcomes, ...NO_RETRY };
  }

  private onSetback(line: OwedLine, outcome: OrderOutcome, setback: Setback): OwedLine {
    const { clock, logger } = this.connection;
    if (setback.kind === 'throttled') return line;
    logger.warn({ ...outcome, reason: setback.reason }, 'an outcome was not taken');
    if (!line.suspect) this.backoff.setBack(setback, clock.elapsed());
    park(line, setback.kind, clock.now());
    if (isRejection(outcome) && line.strikes === STRIKES_TO_ALERT) this.alert(outcome, setback.reason);
    return { ...line, suspect: true };
  }

  private alert({ id, orderId, lineId, sku, quantity }: OrderOutcome, reason: string): void {
    const { channel } = this.plan;
    const message = `${channel} has not been told to cancel and refund ${quantity} of ${sku} (order ${orderId}, line ${lineId}): ${reason}`;
    this.connection.logger.error(message);
    const concern = { channel, orderId, sku, warehouse: null, lotId: null, snapshotId: null };
    this.onAlert({ id, kind: 'oversold', raisedAt: this.connection.clock.now(), message, ...concern });
  }
}
