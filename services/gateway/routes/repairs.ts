import { z } from 'zod';
import { mapCode, setKit } from '../../../client/admin/edit-catalog';
import { adjustStock, countStock } from '../../../client/admin/repairs';
import { amount, flag, place, text } from '../../../schemas/queries/stock-views';
import { name, signed, write } from '../route';

const ofSku = { sku: name, ...signed };
const position = {
  ...ofSku,
  warehouse: name.optional().describe('Needed unless the SKU is in only one.'),
  channel: name.optional().describe('The channel that the stock is set aside for. Without it, the shared stock.'),
};
const repaired = z.object({ sku: text, ...place, onHandBefore: amount, onHand: amount });
const edited = z.object({ sku: text, changed: flag.describe('False if the entry already said this.') });

export const repairRoutes = [
  write('/v1/stock/count', {
    id: 'countStock',
    summary: 'Set a position to what is on the shelf, reserved units included.',
    input: { ...position, quantity: amount, countedAt: text.optional().describe('ISO 8601. Without it, now.') },
    answer: repaired.extend({
      accepted: flag.describe('False if something newer is booked.'),
      warning: text.nullable().describe('Set if the warehouse is new for the SKU, and is not in the settings.'),
    }),
    handle: countStock,
  }),
  write('/v1/stock/adjust', {
    id: 'adjustStock',
    summary: 'Add to or take from a position.',
    input: {
      ...position,
      delta: amount,
      id: name.optional().describe('Makes it count once, however often it is sent.'),
    },
    answer: repaired,
    handle: adjustStock,
  }),
  write('/v1/catalog/map', {
    id: 'mapCode',
    summary: 'Make a code another name for a SKU, and merge its stock and orders into that SKU.',
    input: { ...ofSku, sameAs: name.nullable().describe('Null makes it plain stock again.') },
    answer: edited,
    handle: mapCode,
  }),
  write('/v1/catalog/kit', {
    id: 'setKit',
    summary: "Replace a kit's parts. With none, it is plain stock again.",
    input: { ...ofSku, components: z.array(z.strictObject({ sku: name, quantity: amount })) },
    answer: edited,
    handle: setKit,
  }),
];
