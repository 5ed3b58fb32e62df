import { alertSubject } from './alerts.mjs';
import { type Answer, get } from './api.mjs';
import { type Child, el } from './dom.mjs';
import { type Flow, flowDiagram, flowMeter } from './flow.mjs';
import { counted, NONE, number, percent, seconds, time } from './format.mjs';
import { FAST_MS, live, type Page, refresh, SLOW_MS } from './live.mjs';
import { liveAvailability } from './live-availability.mjs';
import { badge, card, link, tile } from './parts.mjs';

type Health = Answer<'health'>;

const STATES = { met: 'on target', missed: 'off target', unmeasured: 'no data yet', unavailable: 'service down' };

export const overviewPage: Page = (visit) => {
  // The flow must show a service that is down at once, and the health figures wait seconds for it.
  let health: Health | null = null;
  const loadHealth = async (): Promise<Health> => {
    const first = health === null;
    health = await get<'health'>('health');
    if (first) refresh();
    return health;
  };
  const meter = flowMeter();
  const loadFlow = async (): Promise<{ flow: Flow; health: Health | null }> => ({ flow: await meter(), health });
  const loadChannels = async (): Promise<readonly string[]> => (await get<'status'>('status')).channels;
  const flow = live(visit, FAST_MS, loadFlow, (data) => flowDiagram(data.flow, data.health));
  const availability = live(visit, SLOW_MS, loadChannels, (channels) => liveAvailability(channels, visit.signal));
  const stuck = live(visit, SLOW_MS, () => get<'snapshots'>('snapshots', { limit: 3 }), stuckSnapshots);
  const letters = live(visit, SLOW_MS, () => get<'deadLetters'>('dead-letters', { limit: 1 }), openLetters);
  const alerts = live(visit, SLOW_MS, () => get<'alerts'>('alerts', { limit: 4 }), newestAlerts);
  const attention = el('div', 'notices', stuck, letters, alerts);
  return [
    live(visit, FAST_MS, loadHealth, healthTiles),
    card('Flow', flow, el('span', 'muted', 'Lag is in unread records')),
    el('div', 'halves', availability, card('Worth a look', attention, link('alerts', {}, 'All alerts'))),
  ];
};

function healthTiles(health: Health): Child {
  const shown = (
    label: string,
    { value, aim, state }: Health['driftRatio'],
    format: typeof number,
    of: string,
  ): Child => {
    const note = [`Aim: ${aim === 0 ? '0' : `under ${format(aim)}`}`, of].map((text) => el('span', '', text));
    return tile(label, value === null ? NONE : format(value), note, badge(state, STATES[state]));
  };
  return el(
    'div',
    'tiles',
    shown('Conflict rate', health.conflictRate, percent, 'last 24 hours'),
    shown('P99 sync latency', health.syncLatencyP99Seconds, seconds, 'slowest channel'),
    shown('Stranded reservations', health.strandedReservations, number, 'open over 48 hours'),
    shown('Drift from counts', health.driftRatio, percent, 'last 7 days'),
  );
}

function stuckSnapshots({ snapshots }: Answer<'snapshots'>): Child {
  return snapshots
    .filter(({ state }) => state === 'held' || state === 'incomplete')
    .map(({ state, snapshotId, warehouse }) =>
      notice(badge(state), `Snapshot ${snapshotId} of ${warehouse}`, link('snapshots', {}, 'Decide')),
    );
}

function openLetters({ total }: Answer<'deadLetters'>): Child {
  const text = `${counted(total, 'record')} could not be used`;
  return total > 0 && notice(badge('refused', 'dead letters'), text, link('dead-letters', {}, 'Review'));
}

function newestAlerts({ alerts }: Answer<'alerts'>): Child {
  if (alerts.length === 0) return el('p', 'empty', 'No alerts.');
  return alerts.map((alert) =>
    notice(badge(alert.kind), alertSubject(alert), el('span', 'muted', time(alert.raisedAt))),
  );
}

function notice(status: Child, text: Child, end: Child): Child {
  return el('div', 'notice', el('div', '', status), el('div', '', text), end);
}
