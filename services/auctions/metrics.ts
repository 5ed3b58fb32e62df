import { Counter, Gauge, Histogram } from 'prom-client';
import { BID_VERDICTS, type BidView } from '../../schemas/queries/auctions';

const OUTCOMES = ['sold', 'no_sale', 'defaulted', 'cancelled'] as const;
type Outcome = (typeof OUTCOMES)[number];

export const lotsOverdue = new Gauge({
  name: 'stockline_lots_overdue',
  help: 'Lots that are past their end and have not settled.',
  registers: [],
});
const settlementDelay = new Histogram({
  name: 'stockline_lot_settlement_delay_seconds',
  help: "From a lot's end, or an earlier close from outside, to its settlement.",
  buckets: [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 3600],
  registers: [],
});
const outcomes = new Counter({
  name: 'stockline_lot_outcomes_total',
  help: 'Lots that closed as sold or no_sale, and sales that were later defaulted or cancelled.',
  labelNames: ['outcome'],
  registers: [],
});
const bids = new Counter({
  name: 'stockline_bids_total',
  help: 'Bids, by whether they counted or why not.',
  labelNames: ['verdict'],
  registers: [],
});
for (const outcome of OUTCOMES) outcomes.inc({ outcome }, 0);
for (const verdict of BID_VERDICTS) bids.inc({ verdict }, 0);

export const METRICS = [settlementDelay, outcomes, bids];

/** What one batch did. It reaches the metrics only if that batch commits. */
export class Tally {
  private readonly bids = new Map<string, number>();
  private readonly outcomes = new Map<Outcome, number>();
  private readonly biddingEnds: number[] = [];

  bid(verdict: BidView['verdict']): void {
    this.bids.set(verdict, (this.bids.get(verdict) ?? 0) + 1);
  }

  outcome(outcome: Outcome): void {
    this.outcomes.set(outcome, (this.outcomes.get(outcome) ?? 0) + 1);
  }

  settled(outcome: Outcome, biddingEndedAt: number): void {
    this.outcome(outcome);
    this.biddingEnds.push(biddingEndedAt);
  }

  report(settledAt: number): void {
    for (const [verdict, count] of this.bids) bids.inc({ verdict }, count);
    for (const [outcome, count] of this.outcomes) outcomes.inc({ outcome }, count);
    for (const biddingEndedAt of this.biddingEnds)
      settlementDelay.observe(Math.max(0, settledAt - biddingEndedAt) / 1000);
  }
}
