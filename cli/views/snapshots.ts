import type { Signature } from '../../client/admin/operator';
import {
  approveSnapshot,
  type ClearRequest,
  clearStock,
  type Decision,
  discardSnapshot,
  undoSnapshot,
} from '../../client/admin/snapshots';
import { withConnection } from '../../client/connect';
import { listSnapshots, type SnapshotDetail, type SnapshotView, showSnapshot } from '../../client/queries/snapshots';
import { sum } from '../../domain/sum';
import type { Connection } from '../../runtime/service';
import { sleep } from '../../runtime/time/clock';
import type { JsonFlag } from '../options';
import { type Cell, formatTable, plural, print, printJson, safeText } from '../output';

const POLL_MS = 200;
const SWEEP_WAIT_MS = 120_000;
const UNFINISHED = 'The ledger is still at work; "stockline status --wait" returns when it is done.';

export async function list({ last, json }: JsonFlag & Readonly<{ last: number }>): Promise<void> {
  const snapshots = await withConnection((connection) => listSnapshots(connection, { limit: last }));
  await (json ? printJson(snapshots) : print(snapshots.length > 0 ? tableOf(snapshots) : 'There are no snapshots.'));
}

export async function show(snapshotId: string, { json }: JsonFlag): Promise<void> {
  const details = await withConnection((connection) => showSnapshot(connection, { snapshotId }));
  await (json ? printJson(details) : print(details.flatMap(describe).join('\n\n')));
}

export async function decide(type: 'approve' | 'discard', request: Decision & JsonFlag): Promise<void> {
  const action = type === 'approve' ? approveSnapshot : discardSnapshot;
  const decided = await withConnection((connection) => action(connection, request));
  await (request.json ? printJson(decided) : print(tableOf([decided])));
}

export async function undo(request: Signature & JsonFlag & Readonly<{ snapshotId: string }>): Promise<void> {
  const snapshots = await withConnection(async (connection) => {
    await undoSnapshot(connection, request);
    return afterSweep(connection, request.snapshotId);
  });
  if (request.json) return printJson(snapshots);
  const restored = sum(snapshots, (snapshot) => snapshot.undo?.restored ?? 0);
  const done = `Took back the count of ${plural(restored, 'position')}. One that has been counted since keeps that count.`;
  await print(`${tableOf(snapshots)}\n\n${snapshots.some(isSweeping) ? UNFINISHED : done}`);
}

export async function clear(request: ClearRequest & JsonFlag): Promise<void> {
  const { places, outcome } = await withConnection(async (connection) => {
    const places = await clearStock(connection, request);
    const id = places[0]?.snapshotId;
    if (!id) return { places, outcome: 'This was a dry run, so nothing has changed.' };
    const state = (await afterSweep(connection, id)).some(isSweeping) ? UNFINISHED : 'Cleared.';
    return { places, outcome: `${state} To take it back: stockline snapshots undo ${id} --reason WHY` };
  });
  if (request.json) return printJson(places);
  const rows = places.map(({ warehouse, channel, stocked, units }) => [warehouse, channel, stocked, units]);
  await print(`${formatTable(['WAREHOUSE', 'CHANNEL', 'POSITIONS', 'UNITS'], rows)}\n\n${outcome}`);
}

function isSweeping({ state }: SnapshotView): boolean {
  return state === 'undoing' || state === 'applying';
}

/** The snapshot once the ledger has walked the catalogue for it, or as it is when the wait runs out. */
async function afterSweep(connection: Connection, snapshotId: string): Promise<SnapshotView[]> {
  const { clock } = connection;
  for (const deadline = clock.elapsed() + SWEEP_WAIT_MS; ; await sleep(clock, POLL_MS)) {
    const snapshots = await listSnapshots(connection, { snapshotId, limit: Infinity });
    if (!snapshots.some(isSweeping) || clock.elapsed() > deadline) return snapshots;
  }
}

function tableOf(snapshots: readonly SnapshotView[]): string {
  return formatTable(
    ['ID', 'WAREHOUSE', 'CHANNEL', 'STARTED', 'STATE', 'ROWS', 'DECLARED', 'ZEROED', 'DRIFTED', 'NOTE'],
    snapshots.map((it) => [
      ...[it.snapshotId, it.warehouse, it.channel, it.startedAt, it.state],
      ...[it.rows, it.declaredRows, it.zeroed, it.drifted, noteOf(it)],
    ]),
  );
}

function noteOf({ undo, decision, problem, warning, supersededBy }: SnapshotView): string | null {
  const signature = undo ?? decision;
  if (signature) return `${signature.by}: ${signature.reason}`;
  return [supersededBy && `superseded by ${supersededBy}`, problem, warning].filter(Boolean).join('; ') || null;
}

function describe(snapshot: SnapshotDetail): string[] {
  const { warehouse, state, omitted, stocked, wouldZero, drifted, drift } = snapshot;
  const section = (title: string, total: number, headings: string[], rows: Cell[][]): string[] => {
    const listed = rows.length < total ? ` These are ${rows.length.toLocaleString('en')} of them.` : '';
    return total === 0 ? [] : [`${safeText(title)}${listed}\n${formatTable(headings, rows)}`];
  };
  const share = `${omitted.toLocaleString('en')} of the ${plural(stocked, 'stocked position')} in ${warehouse}`;
  return [
    tableOf([snapshot]),
    ...section(
      state === 'held' ? `Approving it would zero ${share}.` : `It left out ${share}.`,
      omitted,
      ['SKU', 'UNITS'],
      wouldZero.map(({ sku, units }) => [sku, units]),
    ),
    ...section(
      `It differed from the book in ${plural(drifted, 'position')}.`,
      drifted,
      ['SKU', 'BOOK', 'COUNTED'],
      drift.map(({ sku, book, level }) => [sku, book, level]),
    ),
  ];
}
