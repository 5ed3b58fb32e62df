import { type Answer, get, post } from './api.mjs';
import { ask } from './dialog.mjs';
import { type Child, el } from './dom.mjs';
import { counted, number, place, time } from './format.mjs';
import { FAST_MS, live, type Page } from './live.mjs';
import { action, badge, type Column, heading, table } from './parts.mjs';

type Snapshot = Answer<'snapshot'>;

const SIGNATURE = [
  { name: 'by', label: 'Your name' },
  { name: 'reason', label: 'Reason' },
];

const COLUMNS: readonly Column<Snapshot>[] = [
  ['Snapshot', ({ snapshotId }) => el('span', 'name', snapshotId)],
  ['State', ({ state }) => badge(state)],
  ['Warehouse', place],
  ['Started', ({ startedAt }) => time(startedAt)],
  ['Rows', ({ rows, declaredRows: all }) => number(rows) + (all === null ? '' : ` of ${number(all)}`), 'figure'],
  ['Note', noteOf, 'prose'],
  ['', decisions],
];

export const snapshotsPage: Page = (visit) => [
  heading(
    'Snapshots',
    'A complete snapshot zeroes what it leaves out. One that would zero a great deal waits for you.',
  ),
  live(
    visit,
    FAST_MS,
    () => get<'snapshots'>('snapshots'),
    ({ snapshots }) => el('div', 'card', table(snapshots, COLUMNS, 'No snapshots.')),
  ),
];

function noteOf({ decision, problem, zeroed }: Snapshot): string {
  const notes = [
    zeroed > 0 && `zeroed ${counted(zeroed, 'position')}`,
    decision ? `${decision.by}: ${decision.reason}` : problem,
  ];
  return notes.filter(Boolean).join(' · ');
}

function decisions(snapshot: Snapshot): Child {
  const { state, omitted, stocked } = snapshot;
  const zeroing = `This sets ${number(omitted)} of the ${counted(stocked, 'stocked position')} in ${place(snapshot)} to zero.`;
  const keeping = 'It will zero nothing. The rows that it named stay booked.';
  return el(
    'div',
    'actions',
    state === 'held' && action('Approve', () => decide(snapshot, 'Approve', zeroing), 'primary'),
    ['held', 'incomplete', 'receiving'].includes(state) &&
      action('Discard', () => decide(snapshot, 'Discard', keeping)),
  );
}

async function decide(
  { snapshotId, warehouse, channel }: Snapshot,
  verb: string,
  text: string,
): Promise<string | null> {
  const signature = await ask({ title: `${verb} ${snapshotId}?`, text, fields: SIGNATURE, confirm: verb });
  if (!signature) return null;
  const decision = { snapshotId, warehouse, channel: channel ?? '*', ...signature };
  const { state } = await post<'snapshot'>(`snapshots/${verb.toLowerCase()}`, decision);
  return `The snapshot is ${state}.`;
}
