import { type Answer, get } from './api.mjs';
import { el } from './dom.mjs';
import { FAST_MS, live, type Page } from './live.mjs';
import { type Column, heading, numberColumn, pager, skuLink, table } from './parts.mjs';

type Stock = Answer<'stockPage'>['stock'][number];

export const stockPage: Page = (visit) => {
  const prefix = visit.query.get('prefix');
  return [
    heading(
      'Stock',
      prefix ? `SKUs that start with ${prefix}` : 'What is on the shelves, and what each channel may sell.',
    ),
    live(
      visit,
      FAST_MS,
      () => get<'stockPage'>('skus', { prefix, after: visit.query.get('after') }),
      ({ stock, next }) => {
        const channels = Object.keys(stock[0]?.available ?? {});
        const columns: Column<Stock>[] = [
          ['SKU', ({ sku }) => skuLink(sku)],
          numberColumn('On hand', ({ onHand }) => onHand),
          numberColumn('Reserved', ({ reserved }) => reserved),
          numberColumn('Incoming', ({ incoming }) => incoming),
          ...channels.map((channel) => numberColumn<Stock>(channel, ({ available }) => available[channel] ?? 0)),
        ];
        const none = prefix ? 'No SKU starts with that. Case and leading zeros matter.' : 'No stock has been reported.';
        return el('div', 'card', table(stock, columns, none), pager('stock', { prefix }, next));
      },
    ),
  ];
};
