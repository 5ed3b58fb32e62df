import type { VNode } from 'preact';
import { useParameter } from '../../parts/address';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { Chart } from '../../parts/chart';
import { number, place, signed, time, words } from '../../parts/format';
import { Card, Empty, Note } from '../../parts/layout';
import { Pager } from '../../parts/links';
import { type Column, numberColumn, Table } from '../../parts/table';
import { Live, useApi } from '../../parts/use-api';

type Props = Readonly<{ sku: string }>;
type Points = Answer<'/v1/series'>['points'];

const ROWS = 15;

const COLUMNS: readonly Column<Answer<'/v1/history'>['entries'][number]>[] = [
  { heading: 'Booked', cell: ({ bookedAt }) => time(bookedAt) },
  { heading: 'Entry', cell: ({ type }) => <Badge state={type} /> },
  {
    heading: 'Units',
    cell: ({ type, quantity }) => (type === 'ADJUST' ? signed(quantity) : number(quantity)),
    kind: 'numeric',
  },
  { heading: 'Warehouse', cell: place },
  {
    heading: 'Cause',
    cell: ({ cause, reference, reason }) => (
      <>
        {words(cause)} <span class="muted">{[reference, reason].filter(Boolean).join(' · ')}</span>
      </>
    ),
    kind: 'prose',
  },
  numberColumn('On hand', ({ onHand }) => onHand),
  numberColumn('Reserved', ({ reserved }) => reserved),
];

export function OverTime({ sku }: Props): VNode {
  const series = useApi('/v1/series', { sku });
  return (
    <Card title="Over time">
      <Live of={series}>{({ points }) => <Levels points={points} />}</Live>
    </Card>
  );
}

function Levels({ points }: Readonly<{ points: Points }>): VNode {
  const last = points.at(-1);
  if (!last) return <Empty>Nothing has been booked.</Empty>;
  return (
    <Chart
      summary={`${number(last.onHand)} on hand, ${number(last.reserved)} reserved`}
      times={points.map(({ bookedAt }) => Date.parse(bookedAt))}
      lines={[
        { label: 'On hand', colour: '--accent', values: points.map(({ onHand }) => onHand) },
        { label: 'Reserved', colour: '--info', values: points.map(({ reserved }) => reserved) },
      ]}
    />
  );
}

export function Movements({ sku }: Props): VNode {
  const history = useApi('/v1/history', { sku, after: useParameter('after'), limit: ROWS });
  return (
    <Card title="Ledger">
      <Live of={history}>
        {({ entries, next, behind }) => (
          <>
            <Table
              label="Ledger"
              rows={entries}
              rowKey={(entry) => entry.number}
              columns={COLUMNS}
              empty="Nothing has been booked."
            />
            <Pager next={next} />
            {behind && <Note tone="warn">The changelog is behind, so the newest entries may be missing.</Note>}
          </>
        )}
      </Live>
    </Card>
  );
}
