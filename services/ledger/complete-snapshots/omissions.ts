import { rowKey } from '../../../runtime/table';
import type { StockMessage } from '../../../schemas/messages/ledger-stock';
import { bookOmission, levelFrom } from '../counts/counts';
import type { Ledger } from '../ledger';
import { impliedLevel } from '../stock/position';
import { findPosition, type SkuRow } from '../stock/sku';
import { type JobOf, startSweep } from '../sweeps/sweeps';

export function onCompleteSnapshot(ledger: Ledger, message: StockMessage<'surveySnapshot' | 'applySnapshot'>): void {
  const { snapshotId, warehouse, channel, statedAt, countedAt } = message;
  const approval = message.type === 'applySnapshot' ? message.approval : null;
  const snapshot = { snapshotId, statedAt, countedAt, approval, seen: ledger.marks.seen(snapshotId) };
  const key = rowKey(message.type, snapshotId, warehouse, channel ?? '');
  if (message.type === 'surveySnapshot') {
    startSweep(ledger, key, { type: 'survey', warehouse, channel, snapshot, stocked: 0, omitted: 0 });
  } else {
    ledger.marks.noteComplete(message, snapshot);
    startSweep(ledger, key, { type: 'apply', warehouse, channel, snapshot, zeroed: 0 });
  }
}

/** Adds one SKU to the figures behind the brake. Stock that all arrived after the snapshot is not at risk from it. */
export function surveyOmission(ledger: Ledger, job: JobOf<'survey'>, name: string, row: SkuRow): void {
  const position = findPosition(row, job.warehouse, job.channel);
  const implied = position ? impliedLevel(position, ledger.context.settings) : 0;
  if (!position || implied <= 0) return;
  job.stocked++;
  if (!ledger.marks.omits(job.snapshot, name, position)) return;
  if ((levelFrom(ledger, ledger.review(name), position, 0, job.snapshot.countedAt) ?? implied) < implied) job.omitted++;
}

export function applyOmission(ledger: Ledger, job: JobOf<'apply'>, name: string, row: SkuRow): void {
  const position = findPosition(row, job.warehouse, job.channel);
  if (!position || !ledger.marks.omits(job.snapshot, name, position)) return;
  const { settings } = ledger.context;
  const before = impliedLevel(position, settings);
  const sku = ledger.open(name, 'never');
  bookOmission(ledger, sku, position, job.snapshot);
  if (before > 0 && impliedLevel(position, settings) < before) job.zeroed++;
  ledger.stockChanged(sku);
}
