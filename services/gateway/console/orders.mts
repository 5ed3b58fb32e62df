import { type Answer, get } from './api.mjs';
import { el } from './dom.mjs';
import { time } from './format.mjs';
import { FAST_MS, live, type Page } from './live.mjs';
import { badge, type Column, card, heading, link, numberColumn, pager, skuLink, table } from './parts.mjs';

const ORDERS: readonly Column<Answer<'orderPage'>['orders'][number]>[] = [
  ['Order', ({ channel, orderId }) => link('order', { channel, orderId }, orderId, 'name')],
  ['Channel', ({ channel }) => channel],
  ['Status', ({ status }) => badge(status)],
  ['Placed', ({ placedAt }) => time(placedAt)],
  ['Warehouse', ({ warehouses }) => warehouses.join(', ')],
  numberColumn('Reserved', ({ openUnits }) => openUnits),
];

const LINES: readonly Column<Answer<'order'>['lines'][number]>[] = [
  ['SKU', ({ sku }) => skuLink(sku)],
  ['Outcome', ({ outcomes }) => outcomes.map(({ outcome, quantity }) => badge(outcome, `${quantity} ${outcome}`))],
  [
    'Reserved in',
    ({ from }) => from.map(({ warehouse, sku, quantity }) => el('div', '', `${warehouse}: ${quantity} ${sku}`)),
  ],
  numberColumn('Ordered', ({ ordered }) => ordered),
  numberColumn('Shipped', ({ shipped }) => shipped),
  numberColumn('Cancelled', ({ cancelled }) => cancelled),
  numberColumn('Open', ({ open }) => open),
];

export const ordersPage: Page = (visit) => {
  const only = visit.query.get('only') === 'stranded' ? 'stranded' : 'open';
  const other = only === 'open' ? 'stranded' : 'open';
  return [
    heading('Orders', `The ${only} orders, which hold stock.`, link('orders', { only: other }, `Show ${other} orders`)),
    live(
      visit,
      FAST_MS,
      () => get<'orderPage'>('orders', { only, after: visit.query.get('after') }),
      ({ orders, next }) =>
        el('div', 'card', table(orders, ORDERS, `No ${only} orders.`), pager('orders', { only }, next)),
    ),
  ];
};

export const orderPage: Page = (visit) => {
  const [channel, orderId] = [visit.query.get('channel'), visit.query.get('orderId')];
  return [
    heading(el('span', 'name', orderId), `An order on ${channel}.`),
    live(
      visit,
      FAST_MS,
      () => get<'order'>('order', { channel, orderId }),
      ({ lines, status }) => card('Lines', table(lines, LINES, 'It has not been placed.'), badge(status)),
    ),
  ];
};
