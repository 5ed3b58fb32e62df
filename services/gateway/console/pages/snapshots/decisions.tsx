import type { VNode } from 'preact';
import { Action, ActionDialog, type Signed } from '../../parts/action';
import { type Answer, post } from '../../parts/api';
import { counted, number, place } from '../../parts/format';
import { Note } from '../../parts/layout';

export type Snapshot = Answer<'/v1/snapshots'>['snapshots'][number];
type Props = Readonly<{ snapshot: Snapshot }>;

/** The buttons for whatever can be done with a snapshot now. */
export function SnapshotActions({ snapshot }: Props): VNode {
  const { snapshotId, state, supersededBy, undoable, undo } = snapshot;
  return (
    <>
      {state === 'held' && (
        <Action label="Approve" about={snapshotId} primary={supersededBy === null}>
          <ApproveDialog snapshot={snapshot} />
        </Action>
      )}
      {['held', 'incomplete', 'receiving'].includes(state) && (
        <Action label="Discard" about={snapshotId}>
          <DiscardDialog snapshot={snapshot} />
        </Action>
      )}
      {undoable && !undo && (
        <Action label="Undo" about={snapshotId}>
          <UndoDialog snapshotId={snapshotId} />
        </Action>
      )}
    </>
  );
}

export function ApproveDialog({ snapshot }: Props): VNode {
  const { snapshotId, omitted, stocked, supersededBy, warning } = snapshot;
  return (
    <ActionDialog
      title={`Approve ${snapshotId}?`}
      confirm="Approve"
      act={(signed) => decide('approve', snapshot, signed)}
    >
      <p>
        {supersededBy === null
          ? `This sets ${number(omitted)} of the ${counted(stocked, 'stocked position')} in ${place(snapshot)} to zero.`
          : `${supersededBy} is newer. Of the ${counted(omitted, 'position')} left out here, this zeroes those not counted since.`}
      </p>
      {warning && <Note tone="warn">{warning}</Note>}
    </ActionDialog>
  );
}

export function DiscardDialog({ snapshot }: Props): VNode {
  return (
    <ActionDialog
      title={`Discard ${snapshot.snapshotId}?`}
      confirm="Discard"
      act={(signed) => decide('discard', snapshot, signed)}
    >
      <p>It will zero nothing. The rows that it named stay booked.</p>
    </ActionDialog>
  );
}

/** The id is a snapshot's or an import's. */
export function UndoDialog({ snapshotId, onBegun }: Readonly<{ snapshotId: string; onBegun?(): void }>): VNode {
  const undo = async (signed: Signed): Promise<string> => {
    await post('/v1/snapshots/undo', { snapshotId, ...signed });
    onBegun?.();
    return `${snapshotId} is being undone.`;
  };
  return (
    <ActionDialog title={`Undo ${snapshotId}?`} confirm="Undo" danger act={undo}>
      <p>This takes back all of its counts. What has moved or been counted since stays.</p>
    </ActionDialog>
  );
}

async function decide(verb: 'approve' | 'discard', snapshot: Snapshot, signed: Signed): Promise<string> {
  const { snapshotId, warehouse, channel } = snapshot;
  const { state } = await post(`/v1/snapshots/${verb}`, { snapshotId, warehouse, channel: channel ?? '*', ...signed });
  return `The snapshot is ${state}.`;
}
