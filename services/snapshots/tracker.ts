import type { Context } from '../../domain/service';
import type { Infer } from '../../runtime/codec/shape';
import { type Rows, scanAll } from '../../runtime/table';
import type { SnapshotScope } from '../../schemas/messages/ledger-stock';
import { NO_ROWS, type SnapshotMessage, type SnapshotsMessage } from '../../schemas/messages/snapshots';
import type { Snapshot } from '../../schemas/queries/snapshots';
import { addSurvey, checkRows, ROWS_TIMEOUT_MS } from './checks';
import { snapshotRows } from './metrics';
import { addDrift } from './sku-lists';
import { apply, finish, hold, survey, undo, warn } from './steps';
import { blanksWarning, mayZeroTooMuch } from './suspect-rows';
import { familyTable, openTable, snapshotKey, snapshotTable } from './tables';

type Family = Infer<typeof familyTable.shape>;

function awaitsRows({ state }: Snapshot): boolean {
  return state === 'receiving' || state === 'incomplete';
}

/** It has zeroed nothing yet, and no person has ended it. Only then can the ledger be surveying it. */
function isUndecided(snapshot: Snapshot): boolean {
  return awaitsRows(snapshot) || ['partial', 'surveying', 'held'].includes(snapshot.state);
}

/** Takes a snapshot from its end marker, through the count of its rows and the brake, to the zeroing of what it left out. */
export class Tracker {
  private readonly snapshots: Rows<Snapshot>;
  private readonly families: Rows<Family>;

  constructor(private readonly context: Context) {
    this.snapshots = context.rows(snapshotTable);
    this.families = context.rows(familyTable);
  }

  handle(message: Exclude<SnapshotsMessage, { type: 'warehouseDrifted' }>): void {
    const { context } = this;
    const opens = ['declared', 'rowsBooked', 'drifted', 'clear'].includes(message.type);
    const snapshot = this.snapshots.get(snapshotKey(message)) ?? (opens ? this.start(message) : undefined);
    if (!snapshot) return;
    const { state } = snapshot;
    if (message.type === 'declared') this.declare(snapshot, message);
    else if (message.type === 'rowsBooked') this.addRows(snapshot, message);
    else if (message.type === 'drifted') addDrift(context, snapshot, message);
    else if (message.type === 'surveyed' && isUndecided(snapshot) && snapshot.awaited > 0)
      addSurvey(context, snapshot, message);
    else if (message.type === 'applied' && state === 'applying') {
      snapshot.zeroed += message.zeroed;
      if (--snapshot.awaited === 0) finish(context, snapshot, 'applied');
    } else if (message.type === 'approve' && state === 'held' && snapshot.awaited === 0) {
      snapshot.decision = { by: message.by, reason: message.reason };
      apply(context, snapshot);
    } else if (message.type === 'discard' && isUndecided(snapshot) && snapshot.declared) {
      snapshot.decision = { by: message.by, reason: message.reason };
      finish(context, snapshot, 'discarded');
    } else if (message.type === 'clear' && state === 'partial') {
      const { by, reason, countedAt } = message;
      snapshot.declared = { rows: 0, statedAt: countedAt, countedAt, at: context.now };
      snapshot.decision = { by, reason };
      apply(context, snapshot);
    } else if (message.type === 'undo' && snapshot.undo === null) {
      snapshot.undo = { by: message.by, reason: message.reason, restored: 0 };
      undo(context, snapshot);
    } else if (message.type === 'undone' && state === 'undoing' && snapshot.undo) {
      snapshot.undo.restored += message.restored;
      if (--snapshot.awaited === 0) finish(context, snapshot, 'undone');
    }
    this.save(snapshot);
  }

  /** Runs once the rows and ends that were in the log have been booked, and after a restore. */
  check(snapshot: Snapshot): void {
    snapshot.checkAt = null;
    if (snapshot.state === 'applying') apply(this.context, snapshot);
    else if (snapshot.state === 'undoing') undo(this.context, snapshot);
    else if (awaitsRows(snapshot) && this.spansScopes(snapshot)) this.complete(snapshot);
    else if (isUndecided(snapshot)) checkRows(this.context, snapshot);
    this.save(snapshot);
  }

  /** Format level 1 held a snapshot for its row count with no survey, and nobody should approve one blind. */
  surveyHeld(): void {
    for (const [key] of scanAll(this.context.rows(openTable))) {
      const snapshot = this.snapshots.get(key);
      if (snapshot?.state !== 'held' || snapshot.stocked > 0 || snapshot.awaited > 0) continue;
      survey(this.context, snapshot);
      this.save(snapshot);
    }
  }

  private start({ snapshotId, warehouse, channel }: SnapshotScope): Snapshot {
    const counts = { rows: 0, stocked: 0, omitted: 0, zeroed: 0, awaited: 0, drifted: 0, tally: { ...NO_ROWS } };
    const unset = { declared: null, problem: null, decision: null, finishedAt: null, checkAt: null, warning: null };
    const flags = { surveyOutdated: false, undoable: true, undo: null };
    const startedAt = this.context.loggedAt;
    return { snapshotId, warehouse, channel, state: 'partial', startedAt, ...counts, ...unset, ...flags };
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
    const correctable = before?.statedAt === statedAt && (awaitsRows(snapshot) || snapshot.state === 'held');
    if (snapshot.undo || (before && !correctable)) {
      const fate = snapshot.undo ? 'been undone' : 'already ended differently';
      this.context.refuse(`the snapshot ${snapshot.snapshotId} has ${fate}; give each one its own id`);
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
    snapshot.checkAt ??= this.context.now + ROWS_TIMEOUT_MS;
    this.compareRows(snapshot);
  }

  private addRows(snapshot: Snapshot, { rows, tally }: SnapshotMessage<'rowsBooked'>): void {
    const { context } = this;
    const family = this.family(snapshot);
    snapshot.rows += rows;
    family.rows += rows;
    for (const kind of ['blank', 'stocked', 'emptied', 'filled'] as const) snapshot.tally[kind] += tally[kind];
    context.afterCommit(() => snapshotRows.inc(rows));
    const suspect = blanksWarning(snapshot) !== null || mayZeroTooMuch(snapshot, context.settings.snapshots.brake);
    // What a person is shown must take these rows into account.
    const shown = snapshot.state === 'held' || snapshot.state === 'incomplete';
    if (isUndecided(snapshot) && (suspect || shown)) snapshot.checkAt = context.now;
    this.compareRows(snapshot);
    const sibling = family.soleEnd === null ? undefined : this.snapshots.get(family.soleEnd);
    if (!sibling || sibling === snapshot) return;
    this.compareRows(sibling);
    this.save(sibling);
  }

  private compareRows(snapshot: Snapshot): void {
    const { declared, rows } = snapshot;
    if (!declared) return;
    if (rows > declared.rows && (awaitsRows(snapshot) || snapshot.state === 'surveying')) {
      hold(this.context, snapshot, 'held', `it has ${rows} rows, and its end says ${declared.rows}`);
      survey(this.context, snapshot);
    } else if (awaitsRows(snapshot) && rows === declared.rows) this.complete(snapshot);
    // Rows of other scopes may be adding up to this total only in passing, so it is judged once all have been booked.
    else if (awaitsRows(snapshot) && this.spansScopes(snapshot)) snapshot.checkAt = this.context.now;
  }

  /** A snapshot with one end may have rows outside that end's scope, and they count towards it. */
  private spansScopes({ snapshotId, declared }: Snapshot): boolean {
    const family = this.families.get(snapshotId);
    return family?.ends === 1 && family.rows === declared?.rows;
  }

  private complete(snapshot: Snapshot): void {
    snapshot.state = 'surveying';
    snapshot.problem = null;
    snapshot.checkAt = null;
    warn(this.context, snapshot, blanksWarning(snapshot));
    survey(this.context, snapshot);
  }
}
