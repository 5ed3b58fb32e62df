import { type Query, search } from './api.mjs';
import { toast } from './dialog.mjs';
import { type Child, el, withAttributes } from './dom.mjs';
import { number, words } from './format.mjs';
import { refresh } from './live.mjs';

export type Column<R> = Readonly<[heading: string, cell: (row: R) => Child, classes?: 'numeric' | 'prose']>;

const TONES: Readonly<Record<string, string>> = {
  good: 'met ok applied sold reserved counted RESTOCK RETURN',
  warn: 'held incomplete low_stock count_drift snapshot_held snapshot_suspect unmatched_order backordered unmatched failing ADJUST',
  bad: 'missed unavailable stopped oversold stranded stranded_reservation channel_stale shipped_unpaid defaulted refused rejected',
  info: 'open pending receiving surveying applying undoing RESERVE FULFILL',
};

export function link(page: string, query: Query, content: Child, classes = ''): HTMLAnchorElement {
  return withAttributes(el('a', classes, content), { href: `#/${page}${search(query)}` });
}

export function skuLink(sku: string): Child {
  return link('sku', { sku }, sku, 'name');
}

export function badge(state: string, text = words(state)): Child {
  const tone = Object.keys(TONES).find((each) => TONES[each]?.split(' ').includes(state));
  return el('span', `badge ${tone ?? ''}`, text);
}

export function heading(title: Child, about: Child, aside: Child = null): Child {
  return el('div', 'heading', el('div', '', el('h1', '', title), el('p', 'muted', about)), aside);
}

export function card(title: string, content: Child, aside: Child = null): HTMLElement {
  return el('section', 'card', el('div', 'card-head', el('h2', '', title), aside), content);
}

export function tile(label: string, value: string, note: Child, status: Child = null): Child {
  const reading = el('div', 'reading', el('p', 'value', value), status);
  return el('section', 'tile', el('h2', '', label), reading, el('p', 'muted', note));
}

export function table<R>(rows: readonly R[], columns: readonly Column<R>[], whenEmpty: string): Child {
  if (rows.length === 0) return el('p', 'empty', whenEmpty);
  const head = el('tr', '', ...columns.map(([name, , classes]) => el('th', classes, name)));
  const line = (row: R): Child => el('tr', '', ...columns.map(([, cell, classes]) => el('td', classes, cell(row))));
  return el('div', 'scroll', el('table', '', el('thead', '', head), el('tbody', '', rows.map(line))));
}

export function numberColumn<R>(name: string, of: (row: R) => number): Column<R> {
  return [name, (row) => number(of(row)), 'numeric'];
}

export function pager(page: string, query: Query, next: string | number | null): Child {
  return next !== null && el('div', 'pager', link(page, { ...query, after: next }, 'Next page →'));
}

/** `act` gives the sentence that confirms it, or null if the person backed out. */
export function action(label: string, act: () => Promise<string | null>, classes = ''): Child {
  const button = el('button', classes, label);
  button.onclick = async () => {
    button.disabled = true;
    try {
      const done = await act();
      if (done) toast(done, 'good');
    } catch (error) {
      toast(`${label} failed: ${Object(error).message}.`, 'bad');
    }
    button.disabled = false;
    refresh();
  };
  return button;
}
