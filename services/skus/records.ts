import { tooFarAhead } from '../../domain/arrival';
import { recordFault } from '../../domain/catalog-record';
import type { MessageContext } from '../../domain/service';
import { requireFormat } from '../../runtime/service';
import type { Definition } from '../../schemas/messages/definition';
import { skusLive } from '../../schemas/messages/skus';
import type { CatalogRecord } from '../../schemas/topics/inbound';

function definitionOf({ components, sameAs, tracked }: CatalogRecord): Definition | null {
  if (components?.length) return { type: 'kit', parts: components };
  if (sameAs !== null) return { type: 'name', sku: sameAs };
  return tracked === false ? { type: 'untracked' } : null;
}

export function routeRecord(record: CatalogRecord, context: MessageContext): void {
  // A record from the far future would make every later one look older.
  const fault =
    recordFault(record) ?? (record.updatedAt === null ? null : tooFarAhead(record.updatedAt, context.loggedAt));
  if (fault !== null) {
    context.refuse(fault);
    return;
  }
  const { sku, name, channels, buffer, lowStock, updatedAt } = record;
  const definition = definitionOf(record);
  const backorderLimit = record.backorderLimit || null;
  if (definition || backorderLimit) requireFormat(context, 2);
  const hasTerms = channels || buffer || lowStock !== null || backorderLimit;
  const terms = hasTerms ? { channels, buffer, lowStock, backorderLimit } : null;
  context.send(skusLive, sku, { type: 'described', sku, name, terms, updatedAt, definition, removed: false });
}
