import { UNASSIGNED } from '../../../domain/levels';
import { time } from '../../../runtime/codec/shape';
import { rowKey, table } from '../../../runtime/table';
import type { StockMessage } from '../../../schemas/messages/ledger-stock';
import { WINDOW_MS } from '../counts/movement-memory';
import type { Ledger } from '../ledger';
import { emptyPosition } from '../stock/position';
import { startSweep } from '../sweeps/sweeps';

type Request = Readonly<{ channel: string | null; by: string; reason: string }>;

/** The ids of recent `republish` commands, so that a retry sends nothing twice. */
export const republishedTable = table('republished', time, { expiresAt: (expiresAt) => expiresAt });

export function onRepublish(ledger: Ledger, { repairId, sku, channel, by, reason }: StockMessage<'republish'>): void {
  const done = ledger.context.rows(republishedTable);
  const key = rowKey('republish', repairId, sku ?? '', channel ?? '');
  if (done.get(key) !== undefined) return;
  done.put(key, ledger.context.now + WINDOW_MS);
  if (sku === null) startSweep(ledger, key, { type: 'republish', channel, by, reason });
  else republishSku(ledger, sku, { channel, by, reason });
}

/** Sends a SKU's availability again under new versions, for a channel that has lost or overwritten them. */
export function republishSku(ledger: Ledger, name: string, { channel, by, reason }: Request): void {
  const row = ledger.peek(name);
  const position = row?.positions[0];
  if (!position && !row?.definition) return;
  const sku = ledger.open(name, 'never');
  const note = `${reason} (republished to ${channel ?? 'every channel'})`;
  const why = { cause: 'repair', reference: by, reason: note, occurredAt: ledger.context.now } as const;
  ledger.enter(sku, position ?? emptyPosition(UNASSIGNED, null), 'NOTE', 0, why);
  ledger.publisher.publish(sku, (each) => channel === null || each === channel);
}
