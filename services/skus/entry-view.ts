import { mapQuantities } from '../../runtime/codec/map-quantities';
import { toUnits } from '../../runtime/codec/quantity';
import { terms as termsShape } from '../../schemas/messages/ledger-stock';
import type { CatalogView } from '../../schemas/queries/skus';
import type { Entry } from './tables';

const NO_TERMS = { channels: null, buffer: null, lowStock: null, backorderLimit: null };

/** An entry as the record that would make it again. */
export function entryView(sku: string, { name, updatedAt, terms, definition }: Entry): CatalogView {
  const parts = definition?.type === 'kit' ? definition.parts : null;
  return {
    sku,
    name,
    updatedAt,
    ...(terms ? mapQuantities(termsShape, terms, toUnits) : NO_TERMS),
    components: parts?.map((part) => ({ sku: part.sku, quantity: toUnits(part.quantity) })) ?? null,
    sameAs: definition?.type === 'name' ? definition.sku : null,
    tracked: definition?.type !== 'untracked',
  };
}
