import { type Answer, get } from './api.mjs';
import { type Child, el } from './dom.mjs';
import { NONE, time } from './format.mjs';
import { FAST_MS, live, type Page } from './live.mjs';
import { badge, type Column, heading, link, skuLink, table } from './parts.mjs';

type Alert = Answer<'alert'>;

const COLUMNS: readonly Column<Alert>[] = [
  ['Raised', ({ raisedAt }) => time(raisedAt)],
  ['Kind', ({ kind }) => badge(kind)],
  ['About', alertSubject],
  ['What happened', ({ message }) => message, 'prose'],
];

export const alertsPage: Page = (visit) => [
  heading('Alerts', 'The newest 200.'),
  live(
    visit,
    FAST_MS,
    () => get<'alerts'>('alerts', { limit: 200 }),
    ({ alerts }) => el('div', 'card', table(alerts, COLUMNS, 'No alerts.')),
  ),
];

export function alertSubject({ sku, channel, orderId, lotId, snapshotId, warehouse }: Alert): Child {
  if (lotId) return link('lot', { lotId }, lotId, 'name');
  if (channel && orderId) return link('order', { channel, orderId }, `${channel}/${orderId}`, 'name');
  if (sku) return skuLink(sku);
  return snapshotId ? link('snapshots', {}, snapshotId, 'name') : (channel ?? warehouse ?? NONE);
}
