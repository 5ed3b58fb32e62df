import { approveSnapshot, discardSnapshot, undoSnapshot } from '../../../client/admin/snapshots';
import { listSnapshots, showSnapshot } from '../../../client/queries/snapshots';
import * as answers from '../answers';
import { limit, name, read, signed, write } from '../route';

const ofSnapshot = { snapshotId: name, ...signed };
const decision = {
  ...ofSnapshot,
  warehouse: name.optional().describe('Needed only if the id waits in several places.'),
  channel: name.optional().describe('`*` is the shared stock.'),
};

export const snapshotRoutes = [
  read('/v1/snapshots', {
    id: 'listSnapshots',
    summary: 'Snapshots that need a decision, and then the newest.',
    input: { snapshotId: name.optional(), limit: limit(100, 1000) },
    answer: answers.snapshots,
    handle: async (gateway, selection) => ({ snapshots: await listSnapshots(gateway, selection) }),
  }),
  read('/v1/snapshot', {
    id: 'getSnapshot',
    summary: 'Each place of one snapshot, with the SKUs that it would zero and those that differ from the book.',
    input: { snapshotId: name },
    answer: answers.snapshotDetails,
    handle: async (gateway, selection) => ({ snapshots: await showSnapshot(gateway, selection) }),
  }),
  write('/v1/snapshots/approve', {
    id: 'approveSnapshot',
    summary: 'Let a held snapshot zero what it left out.',
    input: decision,
    answer: answers.snapshot,
    handle: approveSnapshot,
  }),
  write('/v1/snapshots/discard', {
    id: 'discardSnapshot',
    summary: 'Stop a snapshot from zeroing anything.',
    input: decision,
    answer: answers.snapshot,
    handle: discardSnapshot,
  }),
  write('/v1/snapshots/undo', {
    id: 'undoSnapshot',
    summary: 'Take back a snapshot or an import, and keep what has moved since.',
    input: ofSnapshot,
    answer: answers.snapshots,
    handle: async (gateway, request) => ({ snapshots: await undoSnapshot(gateway, request) }),
  }),
];
