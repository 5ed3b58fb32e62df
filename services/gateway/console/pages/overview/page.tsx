import './overview.css';
import type { VNode } from 'preact';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { NONE, number, percent, seconds } from '../../parts/format';
import { Card, Heading, Tile } from '../../parts/layout';
import { Live, useApi } from '../../parts/use-api';
import { WorthALook } from '../attention/page';
import { Flow } from './flow';
import { LiveAvailability } from './live-availability';

type Health = Answer<'/v1/health'>;

const STATES = { met: 'on target', missed: 'off target', unmeasured: 'no data yet', unavailable: 'service down' };

export function OverviewPage(): VNode {
  const health = useApi('/v1/health', {});
  // The flow must show a service that is down at once, and the health figures wait seconds for it.
  const status = useApi('/v1/status', {});
  return (
    <>
      <Heading title="Overview" />
      <Live of={health}>{(figures) => <HealthTiles health={figures} />}</Live>
      <div class="halves">
        <WorthALook />
        <LiveAvailability channels={status.data?.channels ?? []} />
      </div>
      <Card title="Flow" aside={<span class="muted">Lag is in unread records</span>}>
        <Live of={status}>{(now) => <Flow status={now} health={health.data} />}</Live>
      </Card>
    </>
  );
}

function HealthTiles({ health }: Readonly<{ health: Health }>): VNode {
  return (
    <div class="tiles">
      <Measure label="Conflict rate" measure={health.conflictRate} format={percent} of="last 24 hours" />
      <Measure label="P99 sync latency" measure={health.syncLatencyP99Seconds} format={seconds} of="slowest channel" />
      <Measure
        label="Stranded reservations"
        measure={health.strandedReservations}
        format={number}
        of="open over 48 hours"
      />
      <Measure label="Drift from counts" measure={health.driftRatio} format={percent} of="last 7 days" />
    </div>
  );
}

type MeasureProps = Readonly<{ label: string; measure: Health['driftRatio']; format: typeof number; of: string }>;

function Measure({ label, measure: { value, aim, state }, format, of }: MeasureProps): VNode {
  return (
    <Tile
      label={label}
      value={value === null ? NONE : format(value)}
      status={<Badge state={state}>{STATES[state]}</Badge>}
    >
      <span>Aim: {aim === 0 ? '0' : `under ${format(aim)}`}</span>
      <span>{of}</span>
    </Tile>
  );
}
