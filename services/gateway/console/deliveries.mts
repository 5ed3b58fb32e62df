import { type Answer, get } from './api.mjs';
import { el } from './dom.mjs';
import { NONE, time } from './format.mjs';
import { FAST_MS, live, type Page } from './live.mjs';
import { badge, type Column, card, heading, link, numberColumn, pager, skuLink, table } from './parts.mjs';

type Summary = Answer<'deliveryPage'>['deliveries'][number];
type Line = Answer<'delivery'>['lines'][number];

const UNITS: readonly Column<Summary | Line>[] = [
  numberColumn('Expected', ({ expected }) => expected),
  numberColumn('Dispatched', ({ dispatched }) => dispatched),
  numberColumn('Arrived', ({ arrived }) => arrived),
  numberColumn('Incoming', ({ incoming }) => incoming),
  numberColumn('Lost', ({ lost }) => lost),
];

const COLUMNS: readonly Column<Summary>[] = [
  ['Delivery', ({ deliveryId }) => link('delivery', { deliveryId }, deliveryId, 'name')],
  ['Status', ({ status }) => badge(status)],
  ['From', ({ from }) => from ?? NONE],
  ['To', ({ to }) => to],
  ['Due', ({ dueAt }) => (dueAt ? time(dueAt) : NONE)],
  ...UNITS,
];

const LINES: readonly Column<Line>[] = [
  ['SKU', ({ sku, noted }) => [skuLink(sku), noted && [' ', badge('', 'has no stock of its own')]]],
  ...UNITS,
];

export const deliveriesPage: Page = (visit) => [
  heading('Deliveries', 'Purchase orders and transfers.'),
  live(
    visit,
    FAST_MS,
    () => get<'deliveryPage'>('deliveries', { after: visit.query.get('after') }),
    ({ deliveries, next }) =>
      el('div', 'card', table(deliveries, COLUMNS, 'No deliveries.'), pager('deliveries', {}, next)),
  ),
];

export const deliveryPage: Page = (visit) => {
  const deliveryId = visit.query.get('deliveryId') ?? '';
  return [
    heading(el('span', 'name', deliveryId), 'A delivery, and what has become of each line.'),
    live(
      visit,
      FAST_MS,
      () => get<'delivery'>('delivery', { deliveryId }),
      (delivery) => [
        el('div', 'card', table([delivery], COLUMNS.slice(1), '')),
        card('Lines', table(delivery.lines, LINES, 'No lines.')),
      ],
    ),
  ];
};
