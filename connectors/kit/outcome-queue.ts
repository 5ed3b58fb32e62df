import type { Connection } from '../../runtime/service';
import { rowKey } from '../../runtime/table';
import type { StandingRejection } from '../../schemas/topics/rejections';
import type { Backlog } from './backlog';
import { itemsSent } from './metrics';
import type { OrderOutcome, Plan } from './options';
import { isRejection, type Owed, type OwedLine } from './owed-line';
import type { PreparedCall, PushQueue } from './push-queue';
import type { Reports } from './reports';
import { Backoff, NO_RETRY, park } from './retry';
import type { StandingRejections } from './standing-rejections';
import type { ConnectorState } from './state';
import type { Setback } from './verdict';

/** After this many tries, an outcome that needs no action stops holding back the rejection behind it. */
const STRIKES_TO_OVERTAKE = 3;
/** A rejection that has failed this often needs a person, though the tries go on. */
const STRIKES_TO_ALERT = 8;

export class OutcomeQueue implements PushQueue {
  readonly backoff = new Backoff();
  readonly backlog: Backlog<OwedLine>;
  private readonly standing: StandingRejections;
  /** The owed lines whose standing has changed since they were last cut down to it. */
  private readonly unchecked = new Set<string>();

  constructor(
    private readonly plan: Plan,
    private readonly connection: Pick<Connection, 'clock' | 'logger'>,
    { lines, standing }: ConnectorState,
    private readonly reports: Reports,
  ) {
    this.backlog = lines;
    this.standing = standing;
  }

  receive(outcome: OrderOutcome, at: number): void {
    const { onOutcome, onlyRejections, observe } = this.plan;
    observe?.(outcome);
    if (!isRejection(outcome) && (onlyRejections || !onOutcome)) return;
    const key = rowKey(outcome.orderId, outcome.lineId);
    const line = this.backlog.get(key) ?? { outcomes: [], since: at, ...NO_RETRY };
    if (line.outcomes.some(({ id }) => id === outcome.id)) return;
    const fresh = isRejection(outcome) ? { notBefore: 0, strikes: Math.min(line.strikes, STRIKES_TO_OVERTAKE) } : {};
    const all = [...line.outcomes, { ...outcome, decidedAt: at }];
    const outcomes = isRejection(outcome) ? this.standing.cap(all) : all;
    this.backlog.put(key, withOutcomes({ ...line, ...fresh }, outcomes));
    const owed = outcomes.find(({ id }) => id === outcome.id);
    if (owed && !onOutcome) this.alert(owed, 'its connector has no onOutcome handler');
  }

  noteStanding(rejection: StandingRejection): void {
    const key = rowKey(rejection.orderId, rejection.lineId);
    this.standing.put(rejection);
    if (this.backlog.get(key)) this.unchecked.add(key);
  }

  /** Call it only when caught up, because an old standing record may be lower than the newest. */
  dropWithdrawn(): void {
    for (const key of this.unchecked) {
      const line = this.backlog.get(key);
      if (line) this.backlog.put(key, withOutcomes(line, this.standing.cap(line.outcomes)));
    }
    this.unchecked.clear();
  }

  take(): PreparedCall | null {
    const [first] = this.backlog.first(1);
    if (!first || !this.plan.onOutcome) return null;
    const [key, line] = first;
    const overtaking = line.strikes >= STRIKES_TO_OVERTAKE ? line.outcomes.find(isRejection) : undefined;
    const owed = overtaking ?? line.outcomes[0];
    if (!owed) throw new Error(`the line ${key} is queued with no outcome`);
    const { decidedAt, ...outcome } = owed;
    this.backlog.markInFlight(key, line);
    return {
      saveFirst: false,
      send: async (signal) => void (await this.plan.onOutcome?.({ ...outcome }, { signal, decidedAt })),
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
    return withOutcomes({ ...line, ...NO_RETRY }, outcomes);
  }

  private onSetback(line: OwedLine, outcome: OrderOutcome, setback: Setback): OwedLine {
    const { clock, logger } = this.connection;
    if (setback.kind === 'throttled') return line;
    logger.warn({ ...outcome, reason: setback.reason }, 'an outcome was not taken');
    if (!line.suspect) this.backoff.setBack(setback, clock.elapsed());
    park(line, setback, clock.now());
    if (isRejection(outcome) && line.strikes === STRIKES_TO_ALERT) this.alert(outcome, setback.reason);
    return { ...line, suspect: true };
  }

  private alert({ id, orderId, lineId, sku, quantity, exact }: OrderOutcome, reason: string): void {
    const { channel } = this.plan;
    const message = `${channel} has not been told to cancel and refund ${exact ?? quantity} of ${sku} (order ${orderId}, line ${lineId}): ${reason}`;
    this.reports.alert('oversold', message, { id, orderId, sku });
  }
}

/** A line that owes nothing has no row. */
function withOutcomes(line: OwedLine, outcomes: Owed[]): OwedLine | null {
  return outcomes.length === 0 ? null : { ...line, outcomes };
}
