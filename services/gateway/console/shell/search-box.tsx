import type { VNode } from 'preact';
import { go } from '../parts/address';
import { get } from '../parts/api';

/** Opens the SKU if it is the only one that starts with the text, and otherwise lists those that do. */
export function SearchBox(): VNode {
  const find = async (form: HTMLFormElement): Promise<void> => {
    const prefix = String(new FormData(form).get('prefix')).trim() || undefined;
    const found = await get('/v1/skus', { prefix, limit: 1 }).catch(() => null);
    const sku = found?.next === null && found.stock[0]?.sku;
    if (sku) go('sku', { sku });
    else go('stock', { prefix });
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void find(event.currentTarget);
      }}
    >
      <input type="search" name="prefix" placeholder="Find a SKU" aria-label="Find a SKU" />
    </form>
  );
}
