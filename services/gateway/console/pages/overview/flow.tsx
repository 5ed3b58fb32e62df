import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { counted, number, roughly, seconds } from '../../parts/format';
import { FAST_MS } from '../../parts/use-api';
import { ChannelBadge, useChannels } from '../channels';

type Status = Answer<'/v1/status'>;
type Health = Answer<'/v1/health'>;
type Props = Readonly<{ status: Status; health: Health | undefined }>;

const SOURCES = [
  { service: 'snapshots', label: 'Counts', topic: 'stock.snapshots' },
  { service: 'increments', label: 'Movements', topic: 'stock.increments' },
  { service: 'orders', label: 'Orders', topic: 'orders.events' },
  { service: 'auctions', label: 'Auctions', topic: 'auction.events' },
  { service: 'skus', label: 'Catalogue', topic: 'catalog.skus' },
];
const DRAWN = ['ledger', ...SOURCES.map(({ service }) => service)];
const RATE_SAMPLES = 6;
/** Progress is stored a moment after the work, so a little lag is always seen under traffic. */
const USUAL_LAG = 1000;

export function Flow({ status, health }: Props): VNode {
  const rates = useRates(status.received);
  const moving = rates.map((rate) => rate > 0);
  const others = status.services.filter(({ service }) => !DRAWN.includes(service));
  return (
    <>
      <div class="flow">
        <div class="nodes">
          {SOURCES.map(({ service, label }, index) => (
            <Node key={service} title={label} note={`${service} · ${roughly(rates[index] ?? 0)}/s`}>
              <Lag status={status} service={service} />
            </Node>
          ))}
        </div>
        <Wires moving={moving} direction="in" />
        <div class="hub">
          <strong>Ledger</strong>
          <span>{health?.stock && counted(health.stock.skus, 'SKU')}</span>
          <Lag status={status} service="ledger" />
        </div>
        <Wires moving={status.channels.map(() => moving.includes(true))} direction="out" />
        <div class="nodes">
          {status.channels.map((name) => (
            <ChannelNode key={name} name={name} health={health} />
          ))}
        </div>
      </div>
      <div class="others">
        {others.map(({ service }) => (
          <span key={service}>
            {service}
            <Lag status={status} service={service} />
          </span>
        ))}
      </div>
    </>
  );
}

/** Each source's records a second, over the last few answers. */
function useRates(received: Status['received']): readonly number[] {
  const latest = useRef(received);
  latest.current = received;
  const [samples, setSamples] = useState<readonly Readonly<{ at: number; received: Status['received'] }>[]>([]);
  useEffect(() => {
    const sample = (): void =>
      setSamples((older) => [...older, { at: performance.now(), received: latest.current }].slice(-RATE_SAMPLES));
    const timer = setInterval(sample, FAST_MS);
    return () => clearInterval(timer);
  }, []);
  const [first, last] = [samples[0], samples.at(-1)];
  if (!first || !last) return SOURCES.map(() => 0);
  const perSecond = 1000 / (last.at - first.at || 1);
  return SOURCES.map(({ topic }) => perSecond * ((last.received[topic] ?? 0) - (first.received[topic] ?? 0)));
}

function Lag({ status, service }: Readonly<{ status: Status; service: string }>): VNode {
  const { replicas = 0, lag = 0, halted = [] } = status.services.find((each) => each.service === service) ?? {};
  if (replicas === 0) return <Badge tone="bad">not running, lag {number(lag)}</Badge>;
  if (halted.length > 0) return <Badge tone="bad">{counted(halted.length, 'partition')} halted</Badge>;
  return <Badge tone={lag > USUAL_LAG ? 'warn' : 'good'}>lag {number(lag)}</Badge>;
}

function ChannelNode({ name, health }: Pick<Props, 'health'> & Readonly<{ name: string }>): VNode {
  const own = useChannels().data?.channels.find(({ channel }) => channel === name);
  const delay = own?.p99Seconds ?? null;
  const offered = health?.stock?.channels.find(({ channel }) => channel === name)?.offeredUnits;
  const facts = [offered !== undefined && `${number(offered)} on sale`, delay !== null && `P99 ${seconds(delay)}`];
  return (
    <Node title={name} note={facts.filter(Boolean).join(' · ')}>
      {own && <ChannelBadge channel={own} />}
    </Node>
  );
}

function Node({
  title,
  note,
  children,
}: Readonly<{ title: string; note: string; children: ComponentChildren }>): VNode {
  return (
    <div class="node">
      <div>
        <strong>{title}</strong>
        <span class="muted">{note}</span>
      </div>
      {children}
    </div>
  );
}

/** The nodes beside them share the height equally, so no measuring is needed. */
function Wires({ moving, direction }: Readonly<{ moving: readonly boolean[]; direction: 'in' | 'out' }>): VNode {
  const wires = moving.map((active, index) => {
    const y = ((index + 0.5) / moving.length) * 100;
    const [from, to] = direction === 'in' ? [y, 50] : [50, y];
    const d = `M0 ${from} C55 ${from} 45 ${to} 100 ${to}`;
    return (
      <g key={d}>
        <path d={d} />
        {active && <path d={d} class="moving" />}
      </g>
    );
  });
  return (
    <div class="wires">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        {wires}
      </svg>
    </div>
  );
}
