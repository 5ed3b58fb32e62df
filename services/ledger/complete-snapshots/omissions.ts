import type { StockMessage } from '../../../schemas/messages/ledger-stock';
import { MAX_LISTED_SKUS } from '../../../schemas/messages/snapshots';
import { levelFrom } from '../counts/counts';
import { bookOmission } from '../counts/zero-counts';
import { isOnlyNoted } from '../kits/noted-stock';
import type { Ledger } from '../ledger';
import { impliedLevel, type Position } from '../stock/position';
import { findPosition, type Sku, type SkuRow } from '../stock/sku';
import { type JobOf, snapshotSweepKey, startSweep } from '../sweeps/sweeps';

export function onCompleteSnapshot(ledger: Ledger, message: StockMessage<'surveySnapshot' | 'applySnapshot'>): void {
  const { snapshotId, warehouse, channel, statedAt, countedAt } = message;
  const approval = message.type === 'applySnapshot' ? message.approval : null;
  const snapshot = { snapshotId, statedAt, countedAt, approval, seen: ledger.membership.seen(snapshotId) };
  const key = snapshotSweepKey(message.type, message);
  if (message.type === 'surveySnapshot') {
    startSweep(ledger, key, { type: 'survey', warehouse, channel, snapshot, stocked: 0, omitted: 0, wouldZero: [] });
  } else {
    ledger.membership.noteComplete(message, snapshot);
    startSweep(ledger, key, { type: 'apply', warehouse, channel, snapshot, zeroed: 0 });
  }
}

/** The units that a count of zero at a time would take off. Stock that arrived after that is not at risk from it. */
export function unitsAtRisk(ledger: Ledger, name: string, row: SkuRow, position: Position, at: number): number {
  const implied = impliedLevel(position, ledger.context.settings);
  if (implied <= 0 || isOnlyNoted(row.definition) || (position.newest && position.newest.at > at)) return 0;
  return Math.max(0, implied - (levelFrom(ledger, readOnlySku(name, row), position, 0, at) ?? implied));
}

/** For the count rules, when nothing is to be booked. */
export function readOnlySku(name: string, row: SkuRow): Sku {
  return { name, row, causedAt: 0, changed: false, live: false };
}

/** Adds one SKU to the totals behind the brake. */
export function surveyOmission(ledger: Ledger, job: JobOf<'survey'>, name: string, row: SkuRow): void {
  const position = findPosition(row, job.warehouse, job.channel);
  if (!position || isOnlyNoted(row.definition) || impliedLevel(position, ledger.context.settings) <= 0) return;
  job.stocked++;
  if (!ledger.membership.omits(job.snapshot, name, position)) return;
  const units = unitsAtRisk(ledger, name, row, position, job.snapshot.countedAt);
  if (units > 0 && job.omitted++ < MAX_LISTED_SKUS) job.wouldZero.push({ sku: name, units });
}

export function applyOmission(ledger: Ledger, job: JobOf<'apply'>, name: string, row: SkuRow): void {
  const position = findPosition(row, job.warehouse, job.channel);
  if (!position || row.definition?.type === 'name' || !ledger.membership.omits(job.snapshot, name, position)) return;
  const { settings } = ledger.context;
  const before = impliedLevel(position, settings);
  const sku = ledger.open(name, 'never');
  bookOmission(ledger, sku, position, job.snapshot);
  if (before > 0 && impliedLevel(position, settings) < before) job.zeroed++;
  ledger.stockChanged(sku);
}
