import { z } from 'zod';
import { removeSku } from '../../../client/admin/remove-sku';
import { catalogPage } from '../../../client/queries/catalog';
import { MAX_STOCK_PAGE } from '../../../client/queries/stock';
import { MAX_UNMATCHED, unmatchedSkus } from '../../../client/queries/unmatched';
import { amount, flag, int, list, next, text, time } from '../../../schemas/queries/stock-views';
import { limit, name, read, signed, write } from '../route';

const optionalAmount = amount.nullable();
const entry = z.object({
  sku: text,
  name: text.nullable(),
  components: list(z.object({ sku: text, quantity: amount })).nullable(),
  sameAs: text.nullable(),
  tracked: flag.nullable(),
  backorderLimit: optionalAmount,
  lowStock: optionalAmount,
  channels: list(text).nullable(),
  buffer: z
    .object({
      minUnits: optionalAmount,
      percent: z.number().nullable(),
      syncCover: z.number().nullable(),
      lastUnitsChannel: text.nullable(),
    })
    .nullable(),
  updatedAt: time.nullable(),
});

const unmatched = z.object({
  sku: text,
  reserved: amount,
  shipped: amount,
  channels: list(text).describe('Those of its open orders.'),
  isPart: flag.describe('A kit or a name stands for it.'),
  likeliest: text.nullable().describe('The known SKU whose code is most alike.'),
});

export const catalogRoutes = [
  read('/v1/catalog', {
    id: 'listCatalog',
    summary: 'Catalogue entries in order, each as the record that would make it.',
    input: { prefix: name.optional(), after: name.optional(), limit: limit(50, MAX_STOCK_PAGE) },
    answer: z.object({ entries: list(entry), next }),
    handle: catalogPage,
  }),
  read('/v1/skus/unmatched', {
    id: 'listUnmatchedSkus',
    summary: 'SKUs that orders, kits or names need and no warehouse has reported, with the likeliest match.',
    input: { limit: limit(100, MAX_UNMATCHED) },
    answer: z.object({ total: int, skus: list(unmatched) }),
    handle: unmatchedSkus,
  }),
  write('/v1/skus/remove', {
    id: 'removeSku',
    summary: 'Take an empty SKU out of the catalogue and of every list.',
    input: { sku: name, ...signed },
    answer: z.object({ sku: text }),
    handle: removeSku,
  }),
];
