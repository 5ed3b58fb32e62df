import { type Answer, get, post } from './api.mjs';
import { ask } from './dialog.mjs';
import { type Child, el } from './dom.mjs';
import { counted, number, place, time } from './format.mjs';
import { FAST_MS, live, type Page, SLOW_MS } from './live.mjs';
import { action, badge, type Column, card, heading, link, numberColumn, skuLink, table } from './parts.mjs';

type Snapshot = Answer<'snapshot'>;
type Detail = Answer<'snapshotDetails'>['snapshots'][number];

const SIGNATURE = [
  { name: 'by', label: 'Your name' },
  { name: 'reason', label: 'Reason' },
];

const COLUMNS: readonly Column<Snapshot>[] = [
  ['Snapshot', ({ snapshotId }) => link('snapshot', { snapshotId }, snapshotId, 'name')],
  ['State', ({ state }) => badge(state)],
  ['Warehouse', place],
  ['Started', ({ startedAt }) => time(startedAt)],
  ['Rows', ({ rows, declaredRows: all }) => number(rows) + (all === null ? '' : ` of ${number(all)}`), 'numeric'],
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

export const snapshotPage: Page = (visit) => {
  const snapshotId = visit.query.get('snapshotId');
  return [
    heading(el('span', 'name', snapshotId), 'What this snapshot leaves out, and where it differs from the book.'),
    live(
      visit,
      SLOW_MS,
      () => get<'snapshotDetails'>('snapshot', { snapshotId }),
      ({ snapshots }) => [el('div', 'card', table(snapshots, COLUMNS, '')), snapshots.map(skuLists)],
    ),
  ];
};

function skuLists(snapshot: Detail): Child {
  const { state, omitted, wouldZero, drifted, drift } = snapshot;
  const sku: Column<Readonly<{ sku: string }>> = ['SKU', (row) => skuLink(row.sku)];
  const listed = <R extends Readonly<{ sku: string }>>(
    title: string,
    total: number,
    rows: readonly R[],
    ...columns: Column<R>[]
  ): Child =>
    total > 0 &&
    card(
      `${title} in ${place(snapshot)}`,
      table(rows, [sku, ...columns], ''),
      el('span', 'muted', `${number(rows.length)} of ${number(total)}`),
    );
  return [
    listed(
      state === 'held' ? 'Would be zeroed' : 'Left out',
      omitted,
      wouldZero,
      numberColumn('Units', (row) => row.units),
    ),
    listed(
      'Differs from the book',
      drifted,
      drift,
      numberColumn('Book', (row) => row.book),
      numberColumn('Counted', (row) => row.level),
    ),
  ];
}

function noteOf({ undo, decision, problem, warning, supersededBy, zeroed, drifted }: Snapshot): string {
  const signature = undo ?? decision;
  const notes = [
    supersededBy !== null && `superseded by ${supersededBy}`,
    zeroed > 0 && `zeroed ${counted(zeroed, 'position')}`,
    drifted > 0 && `differed from the book in ${counted(drifted, 'position')}`,
    signature ? `${signature.by}: ${signature.reason}` : problem,
    !undo && warning,
  ];
  return notes.filter(Boolean).join(' · ');
}

function decisions(snapshot: Snapshot): Child {
  const { state, omitted, stocked, supersededBy } = snapshot;
  const zeroing =
    supersededBy === null
      ? `This sets ${number(omitted)} of the ${counted(stocked, 'stocked position')} in ${place(snapshot)} to zero.`
      : `${supersededBy} is newer. Of the ${counted(omitted, 'position')} left out here, this zeroes those not counted since.`;
  const keeping = 'It will zero nothing. The rows that it named stay booked.';
  const undoing = 'This takes back its counts in every warehouse. What has moved or been counted since stays.';
  return el(
    'div',
    'actions',
    state === 'held' && action('Approve', () => decide(snapshot, 'Approve', zeroing), supersededBy ? '' : 'primary'),
    ['held', 'incomplete', 'receiving'].includes(state) &&
      action('Discard', () => decide(snapshot, 'Discard', keeping)),
    snapshot.undoable && !snapshot.undo && action('Undo', () => decide(snapshot, 'Undo', undoing)),
  );
}

async function decide(
  { snapshotId, warehouse, channel }: Snapshot,
  verb: 'Approve' | 'Discard' | 'Undo',
  text: string,
): Promise<string | null> {
  const signature = await ask({ title: `${verb} ${snapshotId}?`, text, fields: SIGNATURE, confirm: verb });
  if (!signature) return null;
  if (verb === 'Undo') {
    await post<'snapshots'>('snapshots/undo', { snapshotId, ...signature });
    return 'The snapshot is being undone.';
  }
  const decision = { snapshotId, warehouse, channel: channel ?? '*', ...signature };
  const { state } = await post<'snapshot'>(`snapshots/${verb.toLowerCase()}`, decision);
  return `The snapshot is ${state}.`;
}
