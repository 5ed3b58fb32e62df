import type { CatalogRecord } from '../schemas/topics/inbound';

/** Some fields of an entry, in units. The others stay as they are. */
export type EntryChange = Partial<
  Omit<CatalogRecord, 'sku' | 'buffer' | 'updatedAt'> & NonNullable<CatalogRecord['buffer']>
>;

/** What is wrong with a catalogue record, as far as that needs no other record. */
export function recordFault(record: CatalogRecord): string | null {
  for (const field of ['percent', 'syncCover'] as const) {
    const value = record.buffer?.[field] ?? 0;
    if (!(value >= 0 && value <= 100)) return `buffer.${field} is ${value}, and must be from 0 to 100`;
  }
  return definitionFault(record);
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
