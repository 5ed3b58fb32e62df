import type { VNode } from 'preact';
import { useAddress } from '../../parts/address';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { NONE, number, time, words } from '../../parts/format';
import { Card, Facts, Heading } from '../../parts/layout';
import { Link, SkuLink } from '../../parts/links';
import { type Column, numberColumn, Table } from '../../parts/table';
import { Live, useApi } from '../../parts/use-api';
import { UnitStates } from './states';

type Order = Answer<'/v1/order'>;
type Line = Order['lines'][number];

const LINES: readonly Column<Line>[] = [
  { heading: 'SKU', cell: ({ sku }) => <SkuLink sku={sku} /> },
  numberColumn('Ordered', ({ ordered }) => ordered),
  { heading: 'Now', cell: ({ states }) => <UnitStates states={states} /> },
  { heading: 'Warehouse', cell: ({ warehouses }) => warehouses.join(', ') || NONE },
  { heading: 'Notes', cell: notesOn, kind: 'prose' },
];

const EVENTS: readonly Column<Order['events'][number]>[] = [
  { heading: 'When', cell: ({ occurredAt }) => time(occurredAt) },
  { heading: 'Event', cell: ({ type, stated }) => words(type) + (stated && type !== 'state' ? ', by its state' : '') },
  { heading: 'Line', cell: ({ sku, lineId }) => sku ?? lineId ?? 'all', kind: 'prose' },
  { heading: 'Units', cell: ({ quantity }) => (quantity === null ? NONE : number(quantity)), kind: 'numeric' },
  { heading: 'Warehouse', cell: ({ warehouse }) => warehouse ?? NONE },
  { heading: 'Reference', cell: ({ reference }) => reference ?? NONE, kind: 'prose' },
];

const DECISIONS: readonly Column<Order['resolvedDoubts'][number]>[] = [
  { heading: 'When', cell: ({ at }) => time(at) },
  { heading: 'Line', cell: ({ lineId }) => lineId, kind: 'prose' },
  { heading: 'Decision', cell: ({ verdict, quantity }) => `${verdict} ${number(quantity)}` },
  { heading: 'Who and why', cell: ({ by, reason }) => `${by}: ${reason}`, kind: 'prose' },
];

const REJECTIONS: readonly Column<Answer<'/v1/order/rejections'>['rejections'][number]>[] = [
  { heading: 'SKU', cell: ({ sku }) => <SkuLink sku={sku} /> },
  { heading: 'Why', cell: ({ why }) => why, kind: 'prose' },
  numberColumn('Units', ({ units }) => units),
  { heading: 'When', cell: ({ at }) => time(at) },
];

const NO_DETAILS = { reference: null, lineId: null, sku: null, quantity: null, warehouse: null, stated: false };

export function OrderPage(): VNode {
  const { query } = useAddress();
  const [channel, orderId] = [query.get('channel') ?? '', query.get('orderId') ?? ''];
  const found = useApi('/v1/order', { channel, orderId });
  return (
    <>
      <Heading title={orderId} about={`An order on ${channel}.`} />
      <Live of={found}>
        {(order) => (
          <>
            <Card>
              <Summary {...order} />
            </Card>
            <Card title="Lines">
              <Table
                label="Lines"
                rows={order.lines}
                rowKey={({ lineId, sku }) => `${lineId} ${sku}`}
                columns={LINES}
                empty="It has not been placed."
              />
            </Card>
            {order.lines.some(({ rejected }) => rejected > 0) && (
              <Rejections key={order.lines.map(({ rejected }) => rejected).join()} {...order} />
            )}
            <Card title="Events">
              <Table label="Events" rows={eventsOf(order)} rowKey={(_, index) => index} columns={EVENTS} />
            </Card>
            {order.resolvedDoubts.length > 0 && (
              <Card title="Decisions">
                <Table label="Decisions" rows={order.resolvedDoubts} rowKey={(_, index) => index} columns={DECISIONS} />
              </Card>
            )}
          </>
        )}
      </Live>
    </>
  );
}

/** A reason does not change, so it is asked for again only when more units are rejected. */
function Rejections({ channel, orderId }: Order): VNode {
  const found = useApi('/v1/order/rejections', { channel, orderId }, { everyMs: false });
  return (
    <Card title="Rejections">
      <Live of={found}>
        {({ rejections }) => (
          <Table
            label="Rejections"
            rows={rejections}
            rowKey={(_, index) => index}
            columns={REJECTIONS}
            empty="No reason is on record."
          />
        )}
      </Live>
    </Card>
  );
}

function Summary(order: Order): VNode {
  const link = (orderId: string): VNode => (
    <span key={orderId}>
      <Link to="order" query={{ channel: order.channel, orderId }}>
        {orderId}
      </Link>{' '}
    </span>
  );
  const facts = {
    Status: <Badge state={order.status} />,
    Number: order.orderNumber,
    Buyer: order.buyer,
    Paid: order.paid && 'yes',
    'Held until': !order.paid && order.expiresAt && time(order.expiresAt),
    'Asks for': order.warehouse,
    Replaces: order.replaces.length > 0 && order.replaces.map(link),
    'Replaced by': order.replacedBy && link(order.replacedBy),
    'In doubt': order.doubted.length > 0 && <a href="#/alerts">Keep or reject</a>,
  };
  return <Facts of={facts} />;
}

/** The API lists what came after `placed`, and an expiry is no event of the channel's. */
function eventsOf({ events, placedAt, status, expiresAt }: Order): Order['events'] {
  const own = Object.entries({ placed: placedAt, expired: status === 'expired' ? expiresAt : null }).flatMap(
    ([type, occurredAt]) => (occurredAt === null ? [] : { ...NO_DETAILS, type, occurredAt }),
  );
  return [...own, ...events].sort((a, b) => Date.parse(a.occurredAt) - Date.parse(b.occurredAt));
}

function notesOn({ parts, from, warehouses, promisedAt, toRefund }: Line): string {
  const sources = from.map(({ warehouse, sku, quantity }) => `${number(quantity)} ${sku} in ${warehouse}`);
  const notes = [
    sources.length > 0 && (parts !== null || warehouses.length > 1) && `Reserves ${sources.join(', ')}.`,
    promisedAt && `Promised for ${time(promisedAt)}.`,
    toRefund > 0 && `The channel has yet to refund ${number(toRefund)}.`,
  ];
  return notes.filter(Boolean).join(' ') || NONE;
}
