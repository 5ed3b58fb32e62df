import { alertsPage } from './alerts.mjs';
import { get, search } from './api.mjs';
import { deadLettersPage } from './dead-letters.mjs';
import { deliveriesPage, deliveryPage } from './deliveries.mjs';
import { el, fill, withAttributes } from './dom.mjs';
import { useTimeZone } from './format.mjs';
import { type Page, refresh } from './live.mjs';
import { lotPage, lotsPage } from './lots.mjs';
import { orderPage, ordersPage } from './orders.mjs';
import { overviewPage } from './overview.mjs';
import { link } from './parts.mjs';
import { skuPage } from './sku.mjs';
import { snapshotPage, snapshotsPage } from './snapshots.mjs';
import { stockPage } from './stock.mjs';

/** A section's first page is the one that its tab opens. */
const SECTIONS: Readonly<Record<string, Readonly<Record<string, Page>>>> = {
  Overview: { '': overviewPage },
  Stock: { stock: stockPage, sku: skuPage },
  Orders: { orders: ordersPage, order: orderPage },
  Deliveries: { deliveries: deliveriesPage, delivery: deliveryPage },
  Snapshots: { snapshots: snapshotsPage, snapshot: snapshotPage },
  Lots: { lots: lotsPage, lot: lotPage },
  Alerts: { alerts: alertsPage },
  'Dead letters': { 'dead-letters': deadLettersPage },
};

const tabs = el('nav');
const main = el('main', 'stack');
const footer = el('footer', 'empty', 'Times are in UTC.');
let visit = new AbortController();
let shownPage = '';

function show(): void {
  visit.abort();
  visit = new AbortController();
  const [, name = '', query] = /^#\/([a-z-]*)(.*)$/s.exec(location.hash) ?? [];
  const sections = Object.entries(SECTIONS);
  const [title, pages] = sections.find(([, own]) => Object.hasOwn(own, name)) ?? ['Overview', {}];
  const links = sections.map(([label, own]) =>
    withAttributes(link(Object.keys(own)[0] ?? '', {}, label), { 'aria-current': String(label === title) }),
  );
  fill(tabs, links);
  document.title = `${title} · Stockline`;
  fill(main, (pages[name] ?? overviewPage)({ query: new URLSearchParams(query), signal: visit.signal }));
  if (name !== shownPage) scrollTo(0, 0);
  shownPage = name;
}

/** Opens the SKU if it is the only one that starts with the text, and otherwise lists those that do. */
function finder(): HTMLElement {
  const input = withAttributes(el('input'), { type: 'search', placeholder: 'Find a SKU', 'aria-label': 'Find a SKU' });
  const form = el('form', '', input);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const prefix = input.value.trim() || null;
    const found = await get<'stockPage'>('skus', { prefix, limit: 1 }).catch(() => null);
    const sku = found?.next === null && found.stock[0]?.sku;
    location.hash = sku ? `#/sku${search({ sku })}` : `#/stock${search({ prefix })}`;
  };
  return form;
}

const logo = withAttributes(el('img'), { src: 'console/logo.svg', alt: '' });
fill(document.body, [
  el('header', '', el('div', '', link('', {}, [logo, 'Stockline'], 'brand'), tabs, finder())),
  main,
  footer,
]);
addEventListener('hashchange', show);
document.addEventListener('visibilitychange', refresh);
show();
// The pages do not wait for the time zone, and they already say so if the gateway cannot be reached.
get<'status'>('status').then(
  ({ timeZone }) => {
    if (timeZone === 'UTC') return;
    useTimeZone(timeZone);
    fill(footer, `Times are in ${timeZone}.`);
    show();
  },
  () => {},
);
