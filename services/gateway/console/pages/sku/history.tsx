import type { VNode } from 'preact';
import { useParameter } from '../../parts/address';
import type { Answer } from '../../parts/api';
import { Chart } from '../../parts/chart';
import { NONE, number, place, signed, time, words } from '../../parts/format';
import { Card, Empty, Note } from '../../parts/layout';
import { Pager, Tabs } from '../../parts/links';
import { type Column, Table } from '../../parts/table';
import { Live, useApi } from '../../parts/use-api';

type Props = Readonly<{ sku: string }>;
type Point = Answer<'/v1/series'>['points'][number];
type Entry = Answer<'/v1/history'>['entries'][number];

const ROWS = 15;
const HOUR_MS = 3_600_000;
const PERIODS = [
  ['1', '24 hours'],
  ['7', '7 days'],
  ['30', '30 days'],
  [null, 'All'],
] as const;
/** An entry that was booked this much later than it happened shows both times. */
const LATE_MS = 60_000;

const COLUMNS: readonly Column<Entry>[] = [
  { heading: 'Happened', cell: (entry) => <When entry={entry} /> },
  { heading: 'Movement', cell: (entry) => <What entry={entry} />, kind: 'prose' },
  { heading: 'Warehouse', cell: place },
  { heading: 'On hand', cell: ({ onHandChange, onHand }) => <Change by={onHandChange} to={onHand} />, kind: 'numeric' },
  {
    heading: 'Reserved',
    cell: ({ reservedChange, reserved }) => <Change by={reservedChange} to={reserved} />,
    kind: 'numeric',
  },
];

export function OverTime({ sku }: Props): VNode {
  const days = Number(useParameter('days'));
  // It starts on the hour, so that the query does not change at every drawing.
  const from = days >= 1 && days <= 366 ? (Math.floor(Date.now() / HOUR_MS) - days * 24) * HOUR_MS : 0;
  const series = useApi('/v1/series', { sku, from: from ? new Date(from).toISOString() : undefined });
  return (
    <Card title="Over time" aside={<Tabs label="Period" name="days" options={PERIODS} />}>
      <Live of={series}>{({ points }) => <Levels points={points} from={from} />}</Live>
    </Card>
  );
}

function Levels({ points, from }: Readonly<{ points: readonly Point[]; from: number }>): VNode {
  const last = points.at(-1);
  if (!last) return <Empty>Nothing has been booked.</Empty>;
  const [low, high] = [Math.min(...points.map((point) => point.low)), Math.max(...points.map((point) => point.high))];
  const summary = `Now ${number(last.onHand)} on hand, ${number(last.reserved)} reserved. Lowest ${number(low)}, highest ${number(high)}.`;
  // The newest level runs on to the present, so that it can be seen.
  const now = new Date(Math.max(Date.now(), Date.parse(last.bookedAt) + 1000)).toISOString();
  const drawn = [...points, { ...last, bookedAt: now, low: last.onHand, high: last.onHand }];
  const range = { lows: extremes(drawn, 'low', Math.min), highs: extremes(drawn, 'high', Math.max) };
  return (
    <>
      <p class="card-body muted" aria-hidden="true">
        {summary}
      </p>
      <Chart
        summary={summary}
        times={drawn.map(({ bookedAt }) => Math.max(from, Date.parse(bookedAt)))}
        lines={[
          { label: 'On hand', colour: '--accent', values: drawn.map(({ onHand }) => onHand), range },
          { label: 'Reserved', colour: '--info', values: drawn.map(({ reserved }) => reserved) },
        ]}
      />
    </>
  );
}

/** A point has the low and high of the period that it ends, and a step is drawn from the point that begins it. */
function extremes(points: readonly Point[], end: 'low' | 'high', furthest: typeof Math.min): number[] {
  return points.map((point, index) => {
    const own = index === 0 ? point[end] : point.onHand;
    const next = points[index + 1];
    return next && next[end] !== next.onHand ? furthest(own, next[end]) : own;
  });
}

export function Movements({ sku }: Props): VNode {
  const history = useApi('/v1/history', { sku, after: useParameter('after'), limit: ROWS });
  return (
    <Card title="Movements" aside={<span class="muted">Last booked first</span>}>
      <Live of={history}>
        {({ entries, next, behind }) => (
          <>
            <Table
              label="Movements"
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

function When({ entry: { occurredAt, bookedAt } }: Readonly<{ entry: Entry }>): VNode {
  const late = Date.parse(bookedAt) - Date.parse(occurredAt) >= LATE_MS;
  return (
    <>
      {time(occurredAt)} {late && <small class="muted under">booked {time(bookedAt)}</small>}
    </>
  );
}

function What({ entry: { type, cause, reference, reason } }: Readonly<{ entry: Entry }>): VNode {
  return (
    <>
      {words(type)} · {words(cause)}{' '}
      <small class="muted under name">{[reference, reason].filter(Boolean).join(' · ')}</small>
    </>
  );
}

function Change({ by, to }: Readonly<{ by: number; to: number }>): VNode {
  if (by === 0) return <span class="muted">{NONE}</span>;
  return (
    <>
      <b class={by > 0 ? 'gain' : undefined}>{signed(by)}</b> <small class="muted under">to {number(to)}</small>
    </>
  );
}
