import { toUnits } from '../../runtime/codec/quantity';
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
    ...(terms ?? NO_TERMS),
    backorderLimit: terms?.backorderLimit ? toUnits(terms.backorderLimit) : null,
    components: parts?.map((part) => ({ sku: part.sku, quantity: toUnits(part.quantity) })) ?? null,
    sameAs: definition?.type === 'name' ? definition.sku : null,
    tracked: definition?.type !== 'untracked',
  };
}
