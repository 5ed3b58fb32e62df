import type { VNode } from 'preact';
import { useParameter } from '../parts/address';
import type { Answer } from '../parts/api';
import { Badge } from '../parts/badge';
import { money, NONE, time, words } from '../parts/format';
import { Card, Heading } from '../parts/layout';
import { Link, Pager, SkuLink } from '../parts/links';
import { type Column, Table } from '../parts/table';
import { Live, useApi } from '../parts/use-api';

type Lot = Answer<'/v1/lots'>['lots'][number];
type Detail = Answer<'/v1/lot'>;

const COLUMNS: readonly Column<Lot>[] = [
  {
    heading: 'Lot',
    cell: ({ lotId }) => (
      <Link to="lot" query={{ lotId }}>
        {lotId}
      </Link>
    ),
  },
  { heading: 'Status', cell: ({ status }) => <Badge state={status} /> },
  {
    heading: 'Assets',
    cell: ({ assets }) =>
      assets.map(({ sku, quantity }) => (
        <div key={sku}>
          {quantity} × <SkuLink sku={sku} />
        </div>
      )),
  },
  { heading: 'Seller', cell: ({ seller }) => seller },
  { heading: 'Ends', cell: ({ closedAt, endsAt }) => time(closedAt ?? endsAt) },
  { heading: 'Best bidder', cell: ({ winner, leader }) => winner ?? leader?.bidder ?? NONE },
  { heading: 'Escrow', cell: ({ escrow }) => (escrow ? words(escrow) : NONE) },
  { heading: 'Price', cell: (lot) => money(lot.price ?? lot.leader?.amount ?? lot.startPrice, lot), kind: 'numeric' },
];

const AUDIT: readonly Column<Detail['audit'][number]>[] = [
  { heading: 'Time', cell: ({ at }) => time(at) },
  { heading: 'Step', cell: ({ action }) => words(action) },
  { heading: 'Detail', cell: ({ detail }) => detail, kind: 'prose' },
];

export function LotsPage(): VNode {
  const page = useApi('/v1/lots', { after: useParameter('after') });
  return (
    <>
      <Heading title="Lots" about="Auctions, and the stock that they hold." />
      <Card>
        <Live of={page}>
          {({ lots, next }) => (
            <>
              <Table label="Lots" rows={lots} rowKey={({ lotId }) => lotId} columns={COLUMNS} empty="No lots." />
              <Pager next={next} />
            </>
          )}
        </Live>
      </Card>
    </>
  );
}

export function LotPage(): VNode {
  const lotId = useParameter('lotId') ?? '';
  const found = useApi('/v1/lot', { lotId });
  return (
    <>
      <Heading title={lotId} about="A lot, with its bids and what has happened to it." />
      <Live of={found}>{(lot) => <LotDetail lot={lot} />}</Live>
    </>
  );
}

function LotDetail({ lot }: Readonly<{ lot: Detail }>): VNode {
  const bids: Column<Detail['bids'][number]>[] = [
    { heading: 'Time', cell: ({ occurredAt }) => time(occurredAt) },
    { heading: 'Bidder', cell: ({ bidder }) => bidder },
    { heading: 'Verdict', cell: ({ verdict }) => <Badge state={verdict} /> },
    { heading: 'Amount', cell: ({ amount }) => money(amount, lot), kind: 'numeric' },
  ];
  return (
    <>
      <Card>
        <Table label="Lot" rows={[lot]} rowKey={() => 0} columns={COLUMNS.slice(1)} />
      </Card>
      <div class="halves">
        <Card title="Bids">
          <Table label="Bids" rows={lot.bids} rowKey={({ eventId }) => eventId} columns={bids} empty="No bids." />
        </Card>
        <Card title="Audit trail">
          <Table label="Audit trail" rows={lot.audit} rowKey={({ step }) => step} columns={AUDIT} />
        </Card>
      </div>
    </>
  );
}
