import type { VNode } from 'preact';
import { useParameter } from '../../parts/address';
import type { Answer } from '../../parts/api';
import { Chart } from '../../parts/chart';
import { number } from '../../parts/format';
import { Card, Empty } from '../../parts/layout';
import { Tabs } from '../../parts/links';
import { Live, useApi } from '../../parts/use-api';

type Point = Answer<'/v1/series'>['points'][number];

const HOUR_MS = 3_600_000;
const PERIODS = [
  ['1', '24 hours'],
  ['7', '7 days'],
  ['30', '30 days'],
  [null, 'All'],
] as const;

export function OverTime({ sku }: Readonly<{ sku: string }>): VNode {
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
