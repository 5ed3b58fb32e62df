import type { Ledger } from './ledger';

type Request = Readonly<{ channel: string | null; by: string; reason: string }>;

/** Sends a SKU's figures again under new versions, for a channel that has lost or overwritten them. */
export function republishSku(ledger: Ledger, name: string, { channel, by, reason }: Request): void {
  const position = ledger.peek(name)?.positions[0];
  if (!position) return;
  const sku = ledger.open(name, 'never');
  const note = `${reason} (republished to ${channel ?? 'every channel'})`;
  ledger.enter(sku, position, 'NOTE', 0, {
    cause: 'repair',
    reference: by,
    reason: note,
    occurredAt: ledger.context.now,
  });
  ledger.publisher.publish(sku, (outlet) => channel === null || outlet === channel);
}
