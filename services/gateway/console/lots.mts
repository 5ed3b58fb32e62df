import { type Answer, get } from './api.mjs';
import { type Child, el } from './dom.mjs';
import { money, NONE, time, words } from './format.mjs';
import { FAST_MS, live, type Page } from './live.mjs';
import { badge, type Column, card, heading, link, pager, skuLink, table } from './parts.mjs';

type Lot = Answer<'lotPage'>['lots'][number];
type Detail = Answer<'lot'>;

const COLUMNS: readonly Column<Lot>[] = [
  ['Lot', ({ lotId }) => link('lot', { lotId }, lotId, 'name')],
  ['Status', ({ status }) => badge(status)],
  ['Assets', ({ assets }) => assets.map(({ sku, quantity }) => el('div', '', `${quantity} × `, skuLink(sku)))],
  ['Seller', ({ seller }) => seller],
  ['Ends', ({ closedAt, endsAt }) => time(closedAt ?? endsAt)],
  ['Best bidder', ({ winner, leader }) => winner ?? leader?.bidder ?? NONE],
  ['Escrow', ({ escrow }) => (escrow ? words(escrow) : NONE)],
  ['Price', (lot) => money(lot.price ?? lot.leader?.amount ?? lot.startPrice, lot), 'numeric'],
];

const AUDIT: readonly Column<Detail['audit'][number]>[] = [
  ['Time', ({ at }) => time(at)],
  ['Step', ({ action }) => words(action)],
  ['Detail', ({ detail }) => detail, 'prose'],
];

export const lotsPage: Page = (visit) => [
  heading('Lots', 'Auctions, and the stock that they hold.'),
  live(
    visit,
    FAST_MS,
    () => get<'lotPage'>('lots', { after: visit.query.get('after') }),
    ({ lots, next }) => el('div', 'card', table(lots, COLUMNS, 'No lots.'), pager('lots', {}, next)),
  ),
];

export const lotPage: Page = (visit) => {
  const lotId = visit.query.get('lotId') ?? '';
  return [
    heading(el('span', 'name', lotId), 'A lot, with its bids and what has happened to it.'),
    live(visit, FAST_MS, () => get<'lot'>('lot', { lotId }), detail),
  ];
};

function detail(lot: Detail): Child {
  const bids: Column<Detail['bids'][number]>[] = [
    ['Time', ({ occurredAt }) => time(occurredAt)],
    ['Bidder', ({ bidder }) => bidder],
    ['Verdict', ({ verdict }) => badge(verdict)],
    ['Amount', ({ amount }) => money(amount, lot), 'numeric'],
  ];
  return [
    el('div', 'card', table([lot], COLUMNS.slice(1), '')),
    el(
      'div',
      'halves',
      card('Bids', table(lot.bids, bids, 'No bids.')),
      card('Audit trail', table(lot.audit, AUDIT, '')),
    ),
  ];
}
