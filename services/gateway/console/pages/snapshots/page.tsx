import type { VNode } from 'preact';
import { hrefOf, useParameter } from '../../parts/address';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { counted, number, place, time } from '../../parts/format';
import { Card, Heading } from '../../parts/layout';
import { Link, SkuLink } from '../../parts/links';
import { type Column, Table } from '../../parts/table';
import { Live, SLOW_MS, useApi } from '../../parts/use-api';
import { type Snapshot, SnapshotActions } from './decisions';

type Detail = Answer<'/v1/snapshot'>['snapshots'][number];

const COLUMNS: readonly Column<Snapshot>[] = [
  {
    heading: 'Snapshot',
    cell: ({ snapshotId }) => (
      <Link to="snapshot" query={{ snapshotId }}>
        {snapshotId}
      </Link>
    ),
  },
  { heading: 'State', cell: ({ state }) => <Badge state={state} /> },
  { heading: 'Warehouse', cell: place },
  { heading: 'Started', cell: ({ startedAt }) => time(startedAt) },
  {
    heading: 'Rows',
    cell: ({ rows, declaredRows: all }) => number(rows) + (all === null || all === rows ? '' : ` of ${number(all)}`),
    kind: 'numeric',
  },
  { heading: 'Note', cell: noteOf, kind: 'prose' },
  { heading: 'Actions', cell: (snapshot) => <SnapshotActions snapshot={snapshot} />, kind: 'actions' },
];

export function SnapshotsPage(): VNode {
  const list = useApi('/v1/snapshots', {});
  return (
    <>
      <Heading
        title="Snapshots"
        about="A complete snapshot zeroes what it leaves out. One that would zero a great deal waits for you."
      >
        <a class="button" href={hrefOf('upload')}>
          Upload a file
        </a>
      </Heading>
      <Live of={list}>{({ snapshots }) => <SnapshotTable snapshots={snapshots} />}</Live>
    </>
  );
}

export function SnapshotPage(): VNode {
  const snapshotId = useParameter('snapshotId') ?? '';
  const found = useApi('/v1/snapshot', { snapshotId }, { everyMs: SLOW_MS });
  return (
    <>
      <Heading title={snapshotId} about="What this snapshot leaves out, and where it differs from the book." />
      <Live of={found}>
        {({ snapshots }) => (
          <>
            <SnapshotTable snapshots={snapshots} />
            {snapshots.map((snapshot) => (
              <SkuLists key={keyOf(snapshot)} snapshot={snapshot} />
            ))}
          </>
        )}
      </Live>
    </>
  );
}

function SnapshotTable({ snapshots }: Readonly<{ snapshots: readonly Snapshot[] }>): VNode {
  return (
    <Card>
      <Table label="Snapshots" rows={snapshots} rowKey={keyOf} columns={COLUMNS} empty="No snapshots." />
    </Card>
  );
}

function keyOf({ snapshotId, warehouse, channel }: Snapshot): string {
  return JSON.stringify([snapshotId, warehouse, channel]);
}

function SkuLists({ snapshot }: Readonly<{ snapshot: Detail }>): VNode {
  const { state, omitted, wouldZero, drifted, drift } = snapshot;
  return (
    <>
      <SkuList
        title={`${state === 'held' ? 'Would be zeroed' : 'Left out'} in ${place(snapshot)}`}
        total={omitted}
        rows={wouldZero}
        columns={[{ heading: 'Units', cell: ({ units }) => number(units), kind: 'numeric' }]}
      />
      <SkuList
        title={`Differs from the book in ${place(snapshot)}`}
        total={drifted}
        rows={drift}
        columns={[
          { heading: 'Book', cell: ({ book }) => number(book), kind: 'numeric' },
          { heading: 'Counted', cell: ({ level }) => number(level), kind: 'numeric' },
        ]}
      />
    </>
  );
}

type ListProps<R> = Readonly<{
  title: string;
  total: number;
  rows: readonly R[];
  columns: readonly Column<NoInfer<R>>[];
}>;

function SkuList<R extends Readonly<{ sku: string }>>({ title, total, rows, columns }: ListProps<R>): VNode | null {
  if (total === 0) return null;
  const sku: Column<R> = { heading: 'SKU', cell: (row) => <SkuLink sku={row.sku} /> };
  return (
    <Card
      title={title}
      aside={
        <span class="muted">
          {number(rows.length)} of {number(total)}
        </span>
      }
    >
      <Table label={title} rows={rows} rowKey={(row) => row.sku} columns={[sku, ...columns]} keepColumns />
    </Card>
  );
}

function noteOf({ undo, decision, problem, warning, supersededBy, zeroed, drifted }: Snapshot): string | null {
  const signature = undo ?? decision;
  const notes = [
    supersededBy !== null && `superseded by ${supersededBy}`,
    zeroed > 0 && `zeroed ${counted(zeroed, 'position')}`,
    drifted > 0 && `differed from the book in ${counted(drifted, 'position')}`,
    signature ? `${signature.by}: ${signature.reason}` : problem,
    !undo && warning,
  ];
  return notes.filter(Boolean).join(' · ') || null;
}
