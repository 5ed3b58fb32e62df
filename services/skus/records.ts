import { tooFarAhead } from '../../domain/arrival';
import type { MessageContext } from '../../domain/service';
import { skusLive } from '../../schemas/messages/skus';
import type { CatalogRecord } from '../../schemas/topics/inbound';

function faultOf({ buffer, updatedAt }: CatalogRecord, loggedAt: number): string | null {
  for (const field of ['percent', 'syncCover'] as const) {
    const value = buffer?.[field] ?? 0;
    if (!(value >= 0 && value <= 100)) return `buffer.${field} is ${value}, and must be from 0 to 100`;
  }
  // A record from the far future would make every later one look older.
  return updatedAt === null ? null : tooFarAhead(updatedAt, loggedAt);
}

export function routeRecord(record: CatalogRecord, context: MessageContext): void {
  const fault = faultOf(record, context.loggedAt);
  if (fault !== null) {
    context.refuse(fault);
    return;
  }
  const { sku, name, channels, buffer, lowStock, updatedAt } = record;
  const terms = channels || buffer || lowStock !== null ? { channels, buffer, lowStock } : null;
  context.send(skusLive, sku, { type: 'described', sku, name, terms, updatedAt });
}
