import type { Evidence } from '../auditor';
import { Sums } from '../collections';
import type { Findings } from '../findings';
import { checkWasFree } from './orders';

export function checkLots(evidence: Evidence, findings: Findings): void {
  const { expected, output, live, now, restored } = evidence;
  const money = new Sums();
  for (const [lotId, { assets, closed, endsAt, best }] of expected.lots) {
    const lot = live.lots.get(lotId);
    findings.exactly(`the listings of ${lotId}`, lot ? 1 : 0, 1);
    if (!lot) continue;
    const ended = closed || endsAt <= now;
    const result = !ended ? 'open' : best ? `sold to ${best.bidder} for ${best.amount}` : 'no_sale';
    const found = lot.status === 'sold' ? `sold to ${lot.winner} for ${lot.price}` : lot.status;
    if (found !== 'refused') findings.same('auctions', `the result of ${lotId}`, found, result);
    const settlements = output.settlements.of(lotId);
    if (!restored && new Set(settlements).size < settlements.length) {
      findings.report('doubled', `${lotId} settled as ${settlements}`);
    }
    if (ended && found !== 'refused') {
      findings.same('lost', `the last settlement of ${lotId}`, settlements.at(-1), `${lot.status} ${lot.escrow}`);
    }
    for (const { sku, quantity } of assets) {
      const key = `${lotId} ${sku}`;
      const due = ['open', 'sold'].includes(lot.status) ? quantity : 0;
      findings.exactly(`the reservation of ${key}`, output.held.of(key), due);
      checkWasFree(evidence, key, findings);
    }
    if (lot.winner) money.add(lot.winner, lot.paid);
  }
  for (const [bidder, deposited] of expected.deposits) {
    const kept = money.of(bidder) + (live.bidders.get(bidder)?.deposit.EUR ?? 0);
    findings.same('auctions', `the money of ${bidder}, on file or in escrow,`, kept, deposited);
  }
}
