import { tooFarAhead } from '../../domain/arrival';
import type { MessageContext } from '../../domain/service';
import { requireFormat } from '../../runtime/service';
import type { Definition } from '../../schemas/messages/definition';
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

function definitionFault({ components, sameAs, tracked, backorderLimit }: CatalogRecord): string | null {
  const empty = components?.find(({ quantity }) => quantity <= 0);
  if (empty)
    return `the quantity of the part ${empty.sku} must be above 0; leave out a part that the kit does not hold`;
  const [first, second] = [
    components?.length ? 'components' : null,
    sameAs === null ? null : 'sameAs',
    tracked === false ? 'tracked: false' : null,
  ].filter((field) => field !== null);
  if (second) return `${first} and ${second} contradict each other; a SKU is a kit, another name or untracked`;
  if ((backorderLimit ?? 0) < 0) return 'backorderLimit must not be below 0';
  if (!backorderLimit || !first || tracked === false) return null;
  return `a SKU with ${first} has no stock of its own, so it can have no backorderLimit; give that to the stocked SKU`;
}

function definitionOf({ components, sameAs, tracked }: CatalogRecord): Definition | null {
  if (components?.length) return { type: 'kit', parts: components };
  if (sameAs !== null) return { type: 'name', sku: sameAs };
  return tracked === false ? { type: 'untracked' } : null;
}

export function routeRecord(record: CatalogRecord, context: MessageContext): void {
  const fault = faultOf(record, context.loggedAt) ?? definitionFault(record);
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
  context.send(skusLive, sku, { type: 'described', sku, name, terms, updatedAt, definition });
}
