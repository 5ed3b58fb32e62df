import { type Answer, get } from './api.mjs';
import { type Child, el, svg } from './dom.mjs';
import { counted, number, roughly, seconds } from './format.mjs';
import { badge } from './parts.mjs';

type Status = Answer<'status'>;
type Health = Answer<'health'>;
export type Flow = Readonly<{ status: Status; perSecond: Readonly<Record<string, number>> }>;

const SOURCES = [
  { service: 'snapshots', label: 'Counts', topic: 'stock.snapshots' },
  { service: 'increments', label: 'Movements', topic: 'stock.increments' },
  { service: 'orders', label: 'Orders', topic: 'orders.events' },
  { service: 'auctions', label: 'Auctions', topic: 'auction.events' },
  { service: 'skus', label: 'Catalogue', topic: 'catalog.skus' },
];
const CHANNEL_STATES: Readonly<Record<string, string>> = { ok: 'in sync', unheard: 'no acks' };
const RATE_SAMPLES = 6;
/** Progress is stored a moment after the work, so a little lag is always seen under traffic. */
const USUAL_LAG = 1000;

/** Returns a loader that works out each topic's rate from its last few answers. */
export function flowMeter(): () => Promise<Flow> {
  const samples: { at: number; received: Status['received'] }[] = [];
  return async () => {
    const status = await get<'status'>('status');
    const now = { at: performance.now(), received: status.received };
    samples.push(now);
    samples.splice(0, samples.length - RATE_SAMPLES);
    const [first = now] = samples;
    const rates = Object.entries(now.received).map(([topic, total]) => [
      topic,
      (1000 * (total - (first.received[topic] ?? 0))) / (now.at - first.at || 1),
    ]);
    return { status, perSecond: Object.fromEntries(rates) };
  };
}

export function flowDiagram({ status, perSecond }: Flow, health: Health | null): Child {
  const lagOf = (name: string): Child => {
    const found = status.services.find(({ service }) => service === name);
    if (!found?.replicas) return badge('stopped', `not running, lag ${number(found?.lag ?? 0)}`);
    return badge(found.lag > USUAL_LAG ? 'failing' : 'ok', `lag ${number(found.lag)}`);
  };
  const rates = SOURCES.map(({ topic }) => perSecond[topic] ?? 0);
  const sources = SOURCES.map(({ service, label }, index) =>
    node(label, `${service} · ${roughly(rates[index] ?? 0)}/s`, lagOf(service)),
  );
  const channels = status.channels.map((name) => {
    const { state, p99LatencyMs: ms = null } = health?.channels?.find(({ channel }) => channel === name) ?? {};
    const offered = health?.stock?.channels.find(({ channel }) => channel === name)?.offeredUnits;
    const facts = [offered !== undefined && `${number(offered)} on sale`, ms !== null && `P99 ${seconds(ms / 1000)}`];
    return node(name, facts.filter(Boolean).join(' · '), state !== undefined && badge(state, CHANNEL_STATES[state]));
  });
  const skus = health?.stock ? counted(health.stock.skus, 'SKU') : '';
  const drawn = ['ledger', ...SOURCES.map(({ service }) => service)];
  const others = status.services.filter(({ service }) => !drawn.includes(service));
  const moving = rates.map((rate) => rate > 0);
  return [
    el(
      'div',
      'flow',
      el('div', 'nodes', sources),
      wires(moving, 'in'),
      el('div', 'hub', el('strong', '', 'Ledger'), el('span', '', skus), lagOf('ledger')),
      wires(Array(channels.length).fill(moving.includes(true)), 'out'),
      el('div', 'nodes', channels),
    ),
    el('div', 'others', ...others.map(({ service }) => el('span', '', service, lagOf(service)))),
  ];
}

function node(title: string, note: string, status: Child): Child {
  return el('div', 'node', el('div', '', el('strong', '', title), el('span', 'muted', note)), status);
}

/** The nodes beside them share the height equally, so no measuring is needed. */
function wires(moving: readonly boolean[], direction: 'in' | 'out'): Child {
  const paths = moving.map((active, index) => {
    const y = ((index + 0.5) / moving.length) * 100;
    const [from, to] = direction === 'in' ? [y, 50] : [50, y];
    const d = `M0 ${from} C55 ${from} 45 ${to} 100 ${to}`;
    return [svg('path', { d }), active && svg('path', { d, class: 'moving' })];
  });
  return el('div', 'wires', svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none' }, paths));
}
