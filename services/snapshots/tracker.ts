import { type Context, raise } from '../../domain/service';
import type { Infer } from '../../runtime/codec/shape';
import type { Rows } from '../../runtime/table';
import { ledgerBulk } from '../../schemas/messages/ledger';
import type { SnapshotScope } from '../../schemas/messages/ledger-stock';
import type { SnapshotMessage, SnapshotsMessage } from '../../schemas/messages/snapshots';
import type { Snapshot } from '../../schemas/queries/snapshots';
import { HOUR_MS } from '../../schemas/values';
import { zeroesTooMuch } from './brake';
import { snapshotDuration, snapshotRows } from './metrics';
import { familyTable, openTable, snapshotKey, snapshotTable } from './tables';

const ROWS_TIMEOUT_MS = HOUR_MS;

type Family = Infer<typeof familyTable.shape>;
type Declaration = NonNullable<Snapshot['declared']>;

function awaitsRows({ state }: Snapshot): boolean {
  return state === 'receiving' || state === 'incomplete';
}

/** Takes a snapshot from its end marker, through the count of its rows and the brake, to the zeroing of what it left out. */
export class Tracker {
  private readonly snapshots: Rows<Snapshot>;
  private readonly families: Rows<Family>;

  constructor(private readonly context: Context) {
    this.snapshots = context.rows(snapshotTable);
    this.families = context.rows(familyTable);
  }

  handle(message: SnapshotsMessage): void {
    const opens = message.type === 'declared' || message.type === 'rowsBooked';
    const snapshot = this.snapshots.get(snapshotKey(message)) ?? (opens ? this.start(message) : undefined);
    if (!snapshot) return;
    const { state, declared } = snapshot;
    if (message.type === 'declared') this.declare(snapshot, message);
    else if (message.type === 'rowsBooked') this.addRows(snapshot, message.rows);
    else if (message.type === 'surveyed' && state === 'surveying' && declared) {
      snapshot.stocked += message.stocked;
      snapshot.omitted += message.omitted;
      if (--snapshot.awaited === 0) this.brakeOrApply(snapshot, declared);
    } else if (message.type === 'applied' && state === 'applying') {
      snapshot.zeroed += message.zeroed;
      if (--snapshot.awaited === 0) this.finish(snapshot, 'applied');
    } else if (message.type === 'approve' && state === 'held' && declared) {
      snapshot.decision = { by: message.by, reason: message.reason };
      this.apply(snapshot, declared);
    } else if (message.type === 'discard' && (state === 'held' || awaitsRows(snapshot))) {
      snapshot.decision = { by: message.by, reason: message.reason };
      this.finish(snapshot, 'discarded');
    }
    this.save(snapshot);
  }

  /** Runs once the rows and ends that were in the log have been booked, and after a restore. */
  check(snapshot: Snapshot): void {
    const { declared } = snapshot;
    snapshot.checkAt = null;
    if (declared && snapshot.state === 'applying') this.apply(snapshot, declared);
    else if (declared && (snapshot.state === 'surveying' || this.spansScopes(snapshot, declared))) {
      this.survey(snapshot, declared);
    } else if (declared && snapshot.state === 'receiving') {
      const deadline = declared.at + ROWS_TIMEOUT_MS;
      if (this.context.now < deadline) snapshot.checkAt = deadline;
      else this.hold(snapshot, 'incomplete', `only ${snapshot.rows} of its ${declared.rows} rows have arrived`);
    }
    this.save(snapshot);
  }

  private start({ snapshotId, warehouse, channel }: SnapshotScope): Snapshot {
    const tallies = { rows: 0, stocked: 0, omitted: 0, zeroed: 0, awaited: 0 };
    const unset = { declared: null, problem: null, decision: null, finishedAt: null, checkAt: null };
    return { snapshotId, warehouse, channel, state: 'partial', startedAt: this.context.loggedAt, ...tallies, ...unset };
  }

  private save(snapshot: Snapshot): void {
    this.snapshots.put(snapshotKey(snapshot), snapshot);
  }

  private family({ snapshotId, startedAt }: Snapshot): Family {
    const family = this.families.get(snapshotId) ?? { rows: 0, ends: 0, soleEnd: null, startedAt };
    this.families.put(snapshotId, family);
    return family;
  }

  private declare(snapshot: Snapshot, { rows, statedAt, countedAt }: SnapshotMessage<'declared'>): void {
    const before = snapshot.declared;
    if (before?.statedAt === statedAt && before.rows === rows) return;
    if (before && (before.statedAt !== statedAt || !(awaitsRows(snapshot) || snapshot.state === 'held'))) {
      this.context.refuse(
        `the snapshot ${snapshot.snapshotId} has already ended differently; give each one its own id`,
      );
      return;
    }
    if (!before) {
      const family = this.family(snapshot);
      family.soleEnd = ++family.ends === 1 ? snapshotKey(snapshot) : null;
      this.context.rows(openTable).put(snapshotKey(snapshot), snapshot.startedAt);
    }
    snapshot.declared = { rows, statedAt, countedAt: before?.countedAt ?? countedAt, at: this.context.now };
    snapshot.state = 'receiving';
    snapshot.problem = null;
    snapshot.checkAt = this.context.now + ROWS_TIMEOUT_MS;
    this.compareRows(snapshot);
  }

  private addRows(snapshot: Snapshot, rows: number): void {
    const family = this.family(snapshot);
    snapshot.rows += rows;
    family.rows += rows;
    this.context.afterCommit(() => snapshotRows.inc(rows));
    this.compareRows(snapshot);
    const sibling = family.soleEnd === null ? undefined : this.snapshots.get(family.soleEnd);
    if (!sibling || sibling === snapshot) return;
    this.compareRows(sibling);
    this.save(sibling);
  }

  private compareRows(snapshot: Snapshot): void {
    const { declared, rows } = snapshot;
    if (!declared || !awaitsRows(snapshot)) return;
    if (rows === declared.rows) this.survey(snapshot, declared);
    else if (rows > declared.rows)
      this.hold(snapshot, 'held', `it has ${rows} rows, and its end says ${declared.rows}`);
    // Rows of other scopes may be adding up to this total only in passing, so it is judged once they have settled.
    else if (this.spansScopes(snapshot, declared)) snapshot.checkAt = this.context.now;
  }

  /** A snapshot with one end may have rows outside that end's scope, and they count towards it. */
  private spansScopes(snapshot: Snapshot, declared: Declaration): boolean {
    const family = this.families.get(snapshot.snapshotId);
    return family?.ends === 1 && family.rows === declared.rows;
  }

  private survey(snapshot: Snapshot, { statedAt, countedAt }: Declaration): void {
    const { snapshotId, warehouse, channel } = snapshot;
    this.awaitLedger(snapshot, 'surveying');
    snapshot.stocked = 0;
    snapshot.omitted = 0;
    this.context.broadcast(ledgerBulk, { type: 'surveySnapshot', snapshotId, warehouse, channel, statedAt, countedAt });
  }

  private brakeOrApply(snapshot: Snapshot, declared: Declaration): void {
    const { omitted, stocked } = snapshot;
    if (!zeroesTooMuch(omitted, stocked)) this.apply(snapshot, declared);
    else this.hold(snapshot, 'held', `it would zero ${omitted} of ${stocked} stocked positions`);
  }

  private apply(snapshot: Snapshot, { statedAt, countedAt }: Declaration): void {
    const { snapshotId, warehouse, channel, decision } = snapshot;
    const approval = decision && `approved by ${decision.by}: ${decision.reason}`;
    this.awaitLedger(snapshot, 'applying');
    const scope = { snapshotId, warehouse, channel };
    this.context.broadcast(ledgerBulk, { type: 'applySnapshot', ...scope, statedAt, countedAt, approval });
  }

  private awaitLedger(snapshot: Snapshot, state: 'surveying' | 'applying'): void {
    snapshot.state = state;
    snapshot.awaited = this.context.partitions;
    snapshot.problem = null;
    snapshot.checkAt = null;
  }

  private hold(snapshot: Snapshot, state: 'incomplete' | 'held', problem: string): void {
    const { snapshotId, warehouse, channel } = snapshot;
    snapshot.state = state;
    snapshot.problem = problem;
    snapshot.checkAt = null;
    const message = `the snapshot ${snapshotId} of ${warehouse} has zeroed nothing: ${problem}`;
    raise(this.context, 'snapshot_held', message, { snapshotId, warehouse, channel });
  }

  private finish(snapshot: Snapshot, state: 'applied' | 'discarded'): void {
    const { now } = this.context;
    snapshot.state = state;
    snapshot.finishedAt = now;
    snapshot.checkAt = null;
    this.context.rows(openTable).delete(snapshotKey(snapshot));
    if (state === 'applied')
      this.context.afterCommit(() => snapshotDuration.observe((now - snapshot.startedAt) / 1000));
  }
}
