import { zeroesTooMuch } from '../../domain/brake';
import type { Context } from '../../domain/service';
import type { SnapshotMessage } from '../../schemas/messages/snapshots';
import type { Snapshot } from '../../schemas/queries/snapshots';
import { HOUR_MS } from '../../schemas/values';
import { listSkus } from './sku-lists';
import { apply, hold, survey, warn } from './steps';
import { blanksWarning, mayZeroTooMuch, zerosWarning } from './suspect-rows';

export const ROWS_TIMEOUT_MS = HOUR_MS;

/** Judges the rows that have come so far, and has them surveyed if a person or the brake will need that. */
export function checkRows(context: Context, snapshot: Snapshot): void {
  const { declared, rows } = snapshot;
  warn(context, snapshot, blanksWarning(snapshot));
  if (declared && snapshot.state === 'receiving') {
    const deadline = declared.at + ROWS_TIMEOUT_MS;
    if (context.now < deadline) snapshot.checkAt = deadline;
    else hold(context, snapshot, 'incomplete', `only ${rows} of its ${declared.rows} rows have arrived`);
  }
  const expectsRows = snapshot.state === 'partial' || snapshot.state === 'receiving';
  if (!expectsRows || mayZeroTooMuch(snapshot, context.settings.snapshots.brake)) survey(context, snapshot);
}

/** Takes one partition's part of a survey. After the last, a snapshot that has all its rows meets the brake. */
export function addSurvey(context: Context, snapshot: Snapshot, message: SnapshotMessage<'surveyed'>): void {
  const { brake } = context.settings.snapshots;
  snapshot.stocked += message.stocked;
  snapshot.omitted += message.omitted;
  listSkus(context, snapshot, 'wouldZero', message.wouldZero);
  if (--snapshot.awaited > 0) return;
  if (snapshot.surveyOutdated) {
    survey(context, snapshot);
    return;
  }
  warn(context, snapshot, zerosWarning(snapshot, brake));
  const { state, stocked, omitted } = snapshot;
  if (state !== 'surveying') return;
  if (!zeroesTooMuch(omitted, stocked, brake)) apply(context, snapshot);
  else hold(context, snapshot, 'held', `it would zero ${omitted} of ${stocked} stocked positions`);
}
