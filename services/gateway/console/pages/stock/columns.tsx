import type { VNode } from 'preact';
import type { StockSort, StockState } from '../../../../../schemas/queries/stock-filters';
import { Action } from '../../parts/action';
import type { Answer } from '../../parts/api';
import { Badge, type Tone } from '../../parts/badge';
import { NONE, number } from '../../parts/format';
import { RefineLink, SkuLink } from '../../parts/links';
import type { Column } from '../../parts/table';
import { AdjustDialog, CountDialog, MapCodeDialog } from '../sku/dialogs';

export type Stock = Answer<'/v1/search/stock'>['stock'][number];
export type Sorting = Readonly<{ sort: StockSort; order: 'ascending' | 'descending' }>;

export const STATES: Readonly<Record<StockState, Readonly<{ text: string; tone: Tone }>>> = {
  out: { text: 'Out', tone: 'plain' },
  low: { text: 'Low', tone: 'warn' },
  negative: { text: 'Negative', tone: 'bad' },
  oversold: { text: 'Oversold', tone: 'bad' },
  hidden: { text: 'Hidden by the buffer', tone: 'info' },
  unmatched: { text: 'Unmatched', tone: 'warn' },
};
export const SORTS: Readonly<Record<StockSort, string>> = {
  sku: 'SKU',
  onHand: 'On hand',
  reserved: 'Reserved',
  free: 'Free',
};

export function columnsOf(sorting: Sorting, channels: readonly string[], warehouse?: string): Column<Stock>[] {
  const sortable = (sort: StockSort): Omit<Column<Stock>, 'cell'> => {
    const sorted = sorting.sort === sort ? sorting.order : undefined;
    const head = (
      <RefineLink changes={{ sort, order: sorted === 'ascending' ? 'descending' : null }}>
        {SORTS[sort]}
        <span aria-hidden="true">{sorted && (sorted === 'ascending' ? ' ↑' : ' ↓')}</span>
      </RefineLink>
    );
    return { heading: SORTS[sort], head, sorted };
  };
  // A kit or a name has no stock of its own.
  const figure = (field: Exclude<StockSort, 'sku'> | 'incoming'): Omit<Column<Stock>, 'heading'> => ({
    kind: 'numeric',
    cell: (row) => (row.type === 'stock' || row[field] !== 0 ? number(row[field]) : NONE),
  });
  return [
    { ...sortable('sku'), cell: (row) => <Product {...row} /> },
    { heading: 'State', cell: (row) => <States {...row} /> },
    ...(['onHand', 'reserved', 'free'] as const).map((field) => ({ ...sortable(field), ...figure(field) })),
    { heading: 'Incoming', ...figure('incoming') },
    ...channels.map(
      (channel): Column<Stock> => ({
        heading: `On ${channel}`,
        kind: 'numeric',
        cell: ({ available }) => (Object.hasOwn(available, channel) ? number(available[channel] ?? 0) : NONE),
      }),
    ),
    { heading: 'Actions', kind: 'actions', cell: (row) => <Actions row={row} warehouse={warehouse} /> },
  ];
}

function Product({ sku, name }: Stock): VNode {
  return (
    <>
      <SkuLink sku={sku} />
      {name && <small class="muted under product">{name}</small>}
    </>
  );
}

function States({ type, states }: Stock): VNode {
  return (
    <span class="badges">
      {type !== 'stock' && <Badge state={type} />}
      {states.map((state) => (
        <Badge key={state} state={state} tone={STATES[state].tone} />
      ))}
    </span>
  );
}

function Actions({
  row: { sku, type, states },
  warehouse,
}: Readonly<{ row: Stock; warehouse?: string }>): VNode | null {
  if (type !== 'stock') return null;
  return (
    <>
      <Action label="Count" about={sku}>
        <CountDialog sku={sku} warehouse={warehouse} />
      </Action>
      {states.includes('unmatched') ? (
        <Action label="Map" about={sku}>
          <MapCodeDialog sku={sku} />
        </Action>
      ) : (
        <Action label="Adjust" about={sku}>
          <AdjustDialog sku={sku} warehouse={warehouse} />
        </Action>
      )}
    </>
  );
}
