import { withConnection } from '../../client/connect';
import { type LotDetail, type LotFilter, listLots, lotDetail, owedOn } from '../../client/queries/auctions';
import { listSettlements, type Period, SETTLEMENT_COLUMNS } from '../../client/queries/settlements';
import { formatMoney } from '../../domain/money';
import { wrongUsage } from '../../runtime/errors';
import type { AuditView, LotView } from '../../schemas/queries/auctions';
import { type Layout, printCsv, printJsonList, printTables } from '../long-lists';
import type { JsonFlag } from '../options';
import { type Cell, formatTable, print, printJson } from '../output';

const LOTS: Layout<LotView> = {
  headings: ['LOT', 'STATUS', 'SELLER', 'ENDS', 'TOP BID', 'BY', 'ESCROW', 'PAYOUT', 'OWED', 'PAY BY'],
  rows(lot): Cell[][] {
    const { lotId, status, seller, endsAt, leader, currency, escrow, sellerPayout, payBy } = lot;
    const ifSold = (amount: number): Cell => (status === 'sold' ? formatMoney(amount, currency) : null);
    const bid = [leader && formatMoney(leader.amount, currency), leader?.bidder];
    return [[lotId, status, seller, endsAt, ...bid, escrow, ifSold(sellerPayout), ifSold(owedOn(lot)), payBy]];
  },
};

const SETTLEMENTS: Layout<LotView> = {
  headings: Object.keys(SETTLEMENT_COLUMNS),
  rows: (lot) => [Object.values(SETTLEMENT_COLUMNS).map((cell) => cell(lot))],
};

export function showLots({ json, ...filter }: JsonFlag & LotFilter): Promise<void> {
  return withConnection((connection) => {
    const pages = listLots(connection, filter);
    return json ? printJsonList(pages) : printTables(pages, LOTS);
  });
}

export function exportSettlements({ json, ...period }: JsonFlag & Period): Promise<void> {
  if ((period.from ?? -Infinity) >= (period.to ?? Infinity)) throw wrongUsage('--from must be before --to');
  return withConnection((connection) => {
    const pages = listSettlements(connection, period);
    return json ? printJsonList(pages) : printCsv(pages, SETTLEMENTS);
  });
}

export async function showLot(lotId: string, { json }: JsonFlag): Promise<void> {
  const lot = await withConnection((connection) => lotDetail(connection, lotId));
  await (json ? printJson(lot) : print(describe(lot)));
}

function describe(lot: LotDetail): string {
  const money = (amount: number | null): Cell => (amount === null ? null : formatMoney(amount, lot.currency));
  const sale: Cell[][] = [
    ['Winner', lot.winner],
    ['Price', money(lot.price)],
    ['Amount due', money(lot.amountDue)],
    ['Paid', money(lot.paid)],
    ['Owed', money(owedOn(lot))],
    ['Escrow', lot.escrow],
    ['Pay by', lot.payBy],
    ['Commission', money(lot.platformFee)],
    ...lot.fees.map(({ name, payer, amount }) => [`${name} (${payer})`, money(amount)]),
    ['Seller payout', money(lot.sellerPayout)],
  ];
  const facts: Cell[][] = [
    ['Status', lot.status],
    ['Seller', lot.seller],
    ['Start price', money(lot.startPrice)],
    ['Reserve', money(lot.reservePrice)],
    ['Ends', lot.endsAt],
    ['Closed', lot.closedAt],
    ...(lot.winner === null ? [] : sale),
    ['Relisted as', lot.relistedAs],
  ];
  const stated = facts.filter(([, value]) => value !== null);
  const assets = lot.assets.map(({ sku, quantity, state }) => [sku, quantity, state]);
  const bids = lot.bids.map((bid) => [bid.occurredAt, bid.bidder, money(bid.amount), bid.verdict]);
  return [
    formatTable(['Lot', lot.lotId], stated),
    formatTable(['SKU', 'UNITS', 'STATE'], assets),
    bids.length > 0 ? formatTable(['MADE', 'BIDDER', 'BID', 'VERDICT'], bids) : 'There are no bids.',
    formatAudit(lot.audit),
  ].join('\n\n');
}

export function formatAudit(audit: readonly AuditView[]): string {
  const rows = audit.map(({ at, action, detail }) => [at, action, detail]);
  return formatTable(['TIME', 'ACTION', 'DETAIL'], rows);
}
