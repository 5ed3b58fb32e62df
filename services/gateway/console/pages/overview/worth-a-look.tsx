import type { ComponentChildren, VNode } from 'preact';
import { Badge } from '../../parts/badge';
import { counted } from '../../parts/format';
import { Card } from '../../parts/layout';
import { Link } from '../../parts/links';
import { SLOW_MS, useApi } from '../../parts/use-api';

export function WorthALook(): VNode {
  const snapshots = useApi('/v1/snapshots', { limit: 3 }, { everyMs: SLOW_MS }).data?.snapshots ?? [];
  const letters = useApi('/v1/dead-letters', { limit: 1 }, { everyMs: SLOW_MS }).data?.total ?? 0;
  const stuck = snapshots.filter(({ state }) => state === 'held' || state === 'incomplete');
  return (
    <Card title="Worth a look" aside={<Link to="alerts">All alerts</Link>}>
      {stuck.map(({ state, snapshotId, warehouse }) => (
        <Notice key={snapshotId + warehouse} state={state} end={<Link to="snapshots">Decide</Link>}>
          Snapshot {snapshotId} of {warehouse}
        </Notice>
      ))}
      {letters > 0 && (
        <Notice state="refused" end={<Link to="dead-letters">Review</Link>}>
          {counted(letters, 'record')} could not be used
        </Notice>
      )}
    </Card>
  );
}

function Notice({ state, end, children }: Readonly<{ state: string; end: VNode; children: ComponentChildren }>): VNode {
  return (
    <div class="notice">
      <div>
        <Badge state={state} />
      </div>
      <div>{children}</div>
      {end}
    </div>
  );
}
