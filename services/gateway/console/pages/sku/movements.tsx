import type { VNode } from 'preact';
import { useParameter } from '../../parts/address';
import type { Answer } from '../../parts/api';
import { NONE, number, place, signed, time, withDueTime, words } from '../../parts/format';
import { Card, Note } from '../../parts/layout';
import { Link, Pager } from '../../parts/links';
import { type Column, Table } from '../../parts/table';
import { Live, useApi } from '../../parts/use-api';

type Props = Readonly<{ sku: string }>;
type Entry = Answer<'/v1/history'>['entries'][number];

const ROWS = 15;
/** An entry that was booked this much later than it happened shows both times. */
const LATE_MS = 60_000;

const MOVEMENTS: Readonly<Record<string, string>> = {
  RESTOCK: 'Restocked',
  RETURN: 'Returned',
  ADJUST: 'Adjusted',
  RESERVE: 'Reserved',
  RELEASE: 'Released',
  FULFILL: 'Shipped',
  NOTE: 'Noted',
};
const SOURCES: Readonly<Record<string, string>> = { auction: 'lot', catalog: 'catalogue' };
/** The ledger's reasons for a count and an adjustment that came with none. */
const SAY_NOTHING = ['counted', 'unspecified'];

const COLUMNS: readonly Column<Entry>[] = [
  { heading: 'Happened', cell: (entry) => <When entry={entry} /> },
  { heading: 'Movement', cell: (entry) => <What entry={entry} />, kind: 'prose' },
  { heading: 'Warehouse', cell: place },
  { heading: 'On hand', cell: ({ onHandChange, onHand }) => <Change by={onHandChange} to={onHand} />, kind: 'numeric' },
  {
    heading: 'Reserved',
    cell: ({ reservedChange, reserved }) => <Change by={reservedChange} to={reserved} />,
    kind: 'numeric',
  },
];

export function Movements({ sku }: Props): VNode {
  const history = useApi('/v1/history', { sku, after: useParameter('after'), limit: ROWS });
  return (
    <Card title="Movements" aside={<span class="muted">Last booked first</span>}>
      <Live of={history}>
        {({ entries, next, behind }) => (
          <>
            <Table
              label="Movements"
              rows={entries}
              rowKey={(entry) => entry.number}
              columns={COLUMNS}
              empty="Nothing has been booked."
            />
            <Pager next={next} />
            {behind && <Note tone="warn">The changelog is behind, so the newest entries may be missing.</Note>}
          </>
        )}
      </Live>
    </Card>
  );
}

function When({ entry: { occurredAt, bookedAt } }: Readonly<{ entry: Entry }>): VNode {
  const late = Date.parse(bookedAt) - Date.parse(occurredAt) >= LATE_MS;
  return (
    <>
      {time(occurredAt)} {late && <small class="muted under">booked {time(bookedAt)}</small>}
    </>
  );
}

function What({ entry }: Readonly<{ entry: Entry }>): VNode {
  const { type, cause, reference, reason } = entry;
  return (
    <>
      {cause === 'count' && type !== 'NOTE' ? 'Counted' : (MOVEMENTS[type] ?? words(type))}
      <small class="muted under name">
        {SOURCES[cause] ?? cause} {reference && <Reference cause={cause} reference={reference} />}
        {reason && !SAY_NOTHING.includes(reason) && ` · ${cause === 'delivery' ? withDueTime(reason) : reason}`}
      </small>
    </>
  );
}

function Reference({ cause, reference }: Readonly<{ cause: string; reference: string }>): VNode {
  const [, channel, orderId] = /^(.+?)\/(.+)$/s.exec(reference) ?? [];
  if (cause === 'order' && orderId)
    return (
      <Link to="order" query={{ channel, orderId }}>
        {reference}
      </Link>
    );
  if (cause === 'auction')
    return (
      <Link to="lot" query={{ lotId: reference }}>
        {reference}
      </Link>
    );
  return <span>{reference}</span>;
}

function Change({ by, to }: Readonly<{ by: number; to: number }>): VNode {
  if (by === 0) return <span class="muted">{NONE}</span>;
  return (
    <>
      <b>{signed(by)}</b> <small class="muted under">to {number(to)}</small>
    </>
  );
}
