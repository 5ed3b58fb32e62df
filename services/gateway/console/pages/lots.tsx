import type { VNode } from 'preact';
import { useParameter } from '../parts/address';
import type { Answer } from '../parts/api';
import { Badge } from '../parts/badge';
import { fullTime, money, NONE, time, withDueTime, words } from '../parts/format';
import { Card, Facts, Heading } from '../parts/layout';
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
  { heading: 'Assets', cell: (lot) => <Assets lot={lot} /> },
  { heading: 'Seller', cell: ({ seller }) => seller },
  { heading: 'Ends', cell: ({ closedAt, endsAt }) => <span class="wraps">{time(closedAt ?? endsAt)}</span> },
  { heading: 'Best bid', cell: (lot) => <BestBid lot={lot} />, kind: 'numeric' },
  { heading: 'Price', cell: (lot) => ifSold(lot, lot.price ?? 0), kind: 'numeric' },
  { heading: 'Fees', cell: (lot) => ifSold(lot, lot.amountDue - lot.sellerPayout), kind: 'numeric' },
  { heading: 'Payout', cell: (lot) => ifSold(lot, lot.sellerPayout), kind: 'numeric' },
  { heading: 'Owed', cell: (lot) => <Owed lot={lot} /> },
];

const AUDIT: readonly Column<Detail['audit'][number]>[] = [
  { heading: 'Time', cell: ({ at }) => time(at) },
  { heading: 'Step', cell: ({ action }) => words(action) },
  {
    heading: 'Detail',
    cell: ({ action, detail }) => (action === 'listed' ? withDueTime(detail) : detail),
    kind: 'prose',
  },
];

/** A lot that is unsold, or whose sale was undone, has no price and pays nobody. */
function ifSold(lot: Lot, amount: number): string {
  return lot.status === 'sold' ? money(amount, lot) : NONE;
}

function Assets({ lot }: Readonly<{ lot: Lot }>): VNode[] {
  return lot.assets.map(({ sku, quantity, state }) => (
    <div key={`${sku} ${state}`}>
      {quantity} × <SkuLink sku={sku} />
    </div>
  ));
}

function BestBid({ lot }: Readonly<{ lot: Lot }>): VNode {
  if (!lot.leader) return <>{NONE}</>;
  return (
    <>
      {money(lot.leader.amount, lot)} <small class="muted under">{lot.leader.bidder}</small>
    </>
  );
}

function Owed({ lot }: Readonly<{ lot: Lot }>): VNode {
  if (lot.status !== 'sold') return <>{NONE}</>;
  if (lot.owed === 0) return <Badge tone="good">paid</Badge>;
  return (
    <>
      <Badge tone="warn">{money(lot.owed, lot)}</Badge>
      {lot.payBy && <small class="muted under">by {fullTime(lot.payBy)}</small>}
    </>
  );
}

function Settlement({ lot }: Readonly<{ lot: Lot }>): VNode {
  const paidBy = (payer: string): (readonly [string, number])[] =>
    lot.fees.filter((fee) => fee.payer === payer).map(({ name, amount }) => [`${name}, from the ${payer}`, amount]);
  const rows: (readonly [string, number])[] = [
    ['Price', lot.price ?? 0],
    ...paidBy('buyer'),
    ['Due from the buyer', lot.amountDue],
    ['Paid', lot.paid],
    [lot.payBy ? `Owed by ${fullTime(lot.payBy)}` : 'Owed', lot.owed],
    ['Commission', lot.platformFee],
    ...paidBy('seller'),
    ['Payout to the seller', lot.sellerPayout],
  ];
  const columns: Column<readonly [string, number]>[] = [
    { heading: 'Item', cell: ([item]) => item, kind: 'prose' },
    { heading: 'Amount', cell: ([, amount]) => money(amount, lot), kind: 'numeric' },
  ];
  return (
    <Card title="Settlement">
      <Table label="Settlement" rows={rows} rowKey={(_, index) => index} columns={columns} keepColumns />
    </Card>
  );
}

export function LotsPage(): VNode {
  const page = useApi('/v1/lots', { after: useParameter('after') });
  return (
    <>
      <Heading title="Lots" about="Auctions, with the stock that they hold and the money that they move." />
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
        <Facts
          of={{
            Status: <Badge state={lot.status} />,
            Assets: <Assets lot={lot} />,
            Seller: lot.seller,
            'Start price': money(lot.startPrice, lot),
            Reserve: lot.reservePrice === null ? null : money(lot.reservePrice, lot),
            [lot.closedAt ? 'Closed' : 'Ends']: time(lot.closedAt ?? lot.endsAt),
            Winner: lot.winner,
            Escrow: lot.escrow && words(lot.escrow),
          }}
        />
      </Card>
      {lot.status === 'sold' && <Settlement lot={lot} />}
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
