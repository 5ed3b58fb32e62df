import { type Answer, get } from './api.mjs';
import { chart, legend } from './chart.mjs';
import { type Child, el, fill } from './dom.mjs';
import { counted, NONE, number, place, roughly, signed, time, words } from './format.mjs';
import { FAST_MS, live, type Page } from './live.mjs';
import { badge, type Column, card, heading, numberColumn, pager, table, tile } from './parts.mjs';
import { channelSteps } from './steps.mjs';

type Explanation = Answer<'explanation'>;
type Position = Explanation['positions'][number];
type Entry = Answer<'history'>['entries'][number];

const LEDGER_ROWS = 15;

const POSITIONS: readonly Column<Position>[] = [
  ['Warehouse', (position) => [place(position), !position.sellable && [' ', badge('', 'not sellable')]]],
  numberColumn('On hand', ({ onHand }) => onHand),
  numberColumn('Reserved', ({ reserved }) => reserved),
  numberColumn('Incoming', ({ incoming }) => incoming),
  numberColumn('Picked', ({ picked }) => picked),
  numberColumn('In doubt', ({ inDoubt }) => inDoubt),
  numberColumn('Withheld', ({ withheld }) => withheld),
  [
    'Newest count',
    ({ newestCount: count }) =>
      count ? [`${number(count.quantity)} at ${time(count.countedAt)} `, count.discarded && badge('discarded')] : NONE,
  ],
];

const ENTRIES: readonly Column<Entry>[] = [
  ['Booked', ({ bookedAt }) => time(bookedAt)],
  ['Entry', ({ type }) => badge(type)],
  ['Units', ({ type, quantity }) => (type === 'ADJUST' ? signed(quantity) : number(quantity)), 'numeric'],
  ['Warehouse', place],
  [
    'Cause',
    ({ cause, reference, reason }) => [
      words(cause),
      el('span', 'muted', ` ${[reference, reason].filter(Boolean).join(' · ')}`),
    ],
    'prose',
  ],
  numberColumn('On hand', ({ onHand }) => onHand),
  numberColumn('Reserved', ({ reserved }) => reserved),
];

export const skuPage: Page = (visit) => {
  const sku = visit.query.get('sku') ?? '';
  const explained = (): Promise<Answer<'explanation'>> => get<'explanation'>('explanation', { sku });
  const series = (): Promise<Answer<'series'>> => get<'series'>('series', { sku });
  const history = (): Promise<Answer<'history'>> =>
    get<'history'>('history', { sku, after: visit.query.get('after'), limit: LEDGER_ROWS });
  const overTime = live(visit, FAST_MS, series, ({ points }) => chart(points));
  const positions = el('div');
  const summary = live(visit, FAST_MS, explained, (explanation) => {
    fill(positions, table(explanation.positions, POSITIONS, 'No warehouse has reported it.'));
    return [totals(explanation), el('div', 'channels', explanation.channels.map(channelSteps))];
  });
  return [
    heading(el('span', 'name', sku), 'From the shelf to each channel.'),
    summary,
    el('div', 'halves', card('Over time', overTime, legend()), card('Positions', positions)),
    card(
      'Ledger',
      live(visit, FAST_MS, history, ({ entries, next, behind }) => [
        behind && el('p', 'problem', 'The changelog is behind, so the newest entries may be missing.'),
        el('div', '', table(entries, ENTRIES, 'Nothing has been booked.'), pager('sku', { sku }, next)),
      ]),
    ),
  ];
};

function totals({ positions, spare, salesPerHour }: Explanation): Child {
  const sum = (field: 'onHand' | 'reserved'): string => number(positions.reduce((all, at) => all + at[field], 0));
  const warehouses = new Set(positions.map(({ warehouse }) => warehouse)).size;
  return el(
    'div',
    'tiles',
    tile('On hand', sum('onHand'), `in ${counted(warehouses, 'warehouse')}`),
    tile('Reserved', sum('reserved'), 'for orders and lots'),
    tile('Spare', number(spare), 'before any buffer', spare < 0 && badge('oversold')),
    tile('Sales', roughly(salesPerHour), 'units an hour, lately'),
  );
}
