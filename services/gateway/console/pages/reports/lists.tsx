import type { VNode } from 'preact';
import { Badge } from '../../parts/badge';
import { counted, dueTime, NONE, number, time } from '../../parts/format';
import { Card, Tile } from '../../parts/layout';
import { Link, SkuLink } from '../../parts/links';
import { type Column, numberColumn, Table } from '../../parts/table';
import type { Report } from './report';

type Oversell = Report<'oversold'>['rows'][number];
type Reorder = Report<'reorder'>['rows'][number];

const SKU: Column<{ sku: string }> = { heading: 'SKU', cell: ({ sku }) => <SkuLink sku={sku} /> };

const CAUSES: Record<Oversell['cause'], string> = {
  order: 'Another order took the last units',
  lot: 'A lot took the last units',
  count: 'A count found fewer',
  loss: 'Stock was lost',
  transfer: 'A transfer took the stock',
  catalogue: 'The catalogue changed',
  no_stock: 'There never was enough',
  other: 'Stock was not free for the order',
};

const OVERSELLS: readonly Column<Oversell>[] = [
  SKU,
  { heading: 'When', cell: ({ at }) => time(at) },
  { heading: 'Outcome', cell: ({ outcome }) => <Badge tone="bad">{outcome}</Badge> },
  numberColumn('Units', ({ units }) => units),
  {
    heading: 'Order',
    cell: ({ channel, orderId }) =>
      orderId === null ? NONE : <Link to="order" query={{ channel, orderId }}>{`${channel}/${orderId}`}</Link>,
  },
  { heading: 'Why', cell: ({ why }) => why, kind: 'prose' },
];

const REORDERS: readonly Column<Reorder>[] = [
  SKU,
  { heading: 'Reorder', kind: 'numeric', cell: ({ reorder }) => <strong>{number(reorder)}</strong> },
  numberColumn('Days left', ({ daysLeft }) => daysLeft),
  numberColumn('Sold', ({ sold }) => sold),
  numberColumn('Each day', ({ perDay }) => perDay),
  numberColumn('Free', ({ free }) => free),
  numberColumn('Incoming', ({ incoming }) => incoming),
  { heading: 'Due', cell: ({ dueAt }) => dueTime(dueAt) },
];

export function OversoldReport({ report: { causes, rows } }: Readonly<{ report: Report<'oversold'> }>): VNode {
  return (
    <>
      <div class="tiles">
        {causes.map(({ cause, units, rows: times }) => (
          <Tile key={cause} label={CAUSES[cause]} value={counted(units, 'unit')}>
            {counted(times, 'time')}
          </Tile>
        ))}
      </div>
      <Card title="Newest first">
        <Table
          label="Oversold"
          rows={rows}
          rowKey={(_, index) => index}
          columns={OVERSELLS}
          empty="Nothing oversold in this period."
        />
      </Card>
    </>
  );
}

export function ReorderReport({ report: { days, rows } }: Readonly<{ report: Report<'reorder'> }>): VNode {
  const lasting = counted(days, 'day');
  return (
    <Card title={`To last ${lasting} at this period's rate of sale`}>
      <Table
        label="To reorder"
        rows={rows}
        rowKey={({ sku }) => sku}
        columns={REORDERS}
        empty={`Free and incoming stock will last ${lasting}.`}
      />
    </Card>
  );
}
