import { type Context, raise } from '../../../domain/service';
import { flag, type Infer, record, time } from '../../../runtime/codec/shape';
import { type Answer, answer } from '../../../runtime/query';
import { table } from '../../../runtime/table';
import { ledgerLive } from '../../../schemas/messages/ledger';
import { type FeedEvidence, feedEvidence } from '../../../schemas/messages/ledger-feeds';
import { type FeedMismatch, feedMismatchQuery } from '../../../schemas/queries/ledger';
import { DAY_MS } from '../../../schemas/values';
import { countsNet, type FallSource, type Position } from '../stock/position';

/** Fewer matches than this may be chance. */
const MIN_MATCHES = 10;
/** Past this many shipments the sums are halved, so that a feed which changes its ways is noticed. */
const MAX_SHIPMENTS = 1000;
/** In one partition's answer. Only warehouses that have had a match have a row. */
const MAX_WAREHOUSES = 5000;
const REMEMBERED_MS = 30 * DAY_MS;

const verdictShape = record('FeedVerdict', { evidence: feedEvidence, raised: flag, expiresAt: time });
/** By warehouse, in the partition that owns its name. */
export const feedVerdictTable = table('feed_verdict', verdictShape, { expiresAt: (row) => row.expiresAt });

const ADVICE: Record<FallSource, Readonly<{ falls: string; setting: string }>> = {
  count: { falls: 'counts below the book', setting: 'counts: net' },
  loss: { falls: 'losses', setting: 'reportsPicks: true, or send picks with kind "pick"' },
};

function noEvidence(): FeedEvidence {
  return { shipments: 0, count: { falls: 0, matches: 0 }, loss: { falls: 0, matches: 0 } };
}

/**
 * Most falls must match an order. So must a fair share of the shipments, or a seller who always has orders open would
 * hear of every run of breakages.
 */
function mismatchIn(evidence: FeedEvidence): FallSource | undefined {
  return (['loss', 'count'] as const).find((source) => {
    const { falls, matches } = evidence[source];
    return matches >= MIN_MATCHES && 2 * matches > falls && 4 * matches > evidence.shipments;
  });
}

/**
 * Tallies how often a shipment repeats a fall of its warehouse's stock. The tallies are sent on only after a match, so
 * a sound feed costs no messages. Until then they are in memory alone, as a restart only delays the alert.
 */
export class Evidence {
  private readonly tallies = new Map<string, FeedEvidence>();
  private readonly matched = new Set<string>();

  constructor(private readonly context: Context) {}

  /** A fall that arrives after the shipment which repeats it is a match at once. */
  addFall(position: Position, source: FallSource, matches: boolean): void {
    this.tally(position)[source].falls++;
    if (matches) this.addMatch(position, source);
  }

  addShipment(position: Position, repeats: FallSource | null): void {
    this.tally(position).shipments++;
    if (repeats) this.addMatch(position, repeats);
  }

  send(): void {
    for (const warehouse of this.matched) {
      const evidence = this.tallies.get(warehouse) ?? noEvidence();
      this.context.send(ledgerLive, warehouse, { type: 'feedEvidence', warehouse, evidence });
      this.tallies.delete(warehouse);
    }
    this.matched.clear();
  }

  private addMatch(position: Position, source: FallSource): void {
    if (this.context.formatLevel < 2 || countsNet(position, this.context.settings)) return;
    this.tally(position)[source].matches++;
    this.matched.add(position.warehouse);
  }

  private tally({ warehouse }: Position): FeedEvidence {
    let tally = this.tallies.get(warehouse);
    if (!tally) {
      tally = noEvidence();
      this.tallies.set(warehouse, tally);
    }
    return tally;
  }
}

/** Adds one partition's evidence to the rest, and raises the warehouse's one alert. */
export function onFeedEvidence(context: Context, warehouse: string, more: FeedEvidence): void {
  const rows = context.rows(feedVerdictTable);
  const before: Omit<Infer<typeof verdictShape>, 'expiresAt'> = rows.get(warehouse) ?? {
    evidence: noEvidence(),
    raised: false,
  };
  const add = (of: (evidence: FeedEvidence) => number): number =>
    Math.ceil(of(before.evidence) / (before.evidence.shipments > MAX_SHIPMENTS ? 2 : 1)) + of(more);
  const both = (source: FallSource): FeedEvidence[FallSource] => ({
    falls: add((each) => each[source].falls),
    matches: add((each) => each[source].matches),
  });
  const evidence = { shipments: add(({ shipments }) => shipments), count: both('count'), loss: both('loss') };
  const source = before.raised ? undefined : mismatchIn(evidence);
  rows.put(warehouse, {
    evidence,
    raised: before.raised || source !== undefined,
    expiresAt: context.now + REMEMBERED_MS,
  });
  if (!source) return;
  const { problem, advice } = describe(warehouse, evidence, source);
  raise(context, 'feed_mismatch', `${warehouse} ${problem}. ${advice}`, { warehouse });
}

export function mismatchAnswer(context: Context): Answer {
  return answer(feedMismatchQuery, () =>
    context
      .rows(feedVerdictTable)
      .scan({ after: null, limit: MAX_WAREHOUSES })
      .flatMap(([warehouse, { evidence }]) => {
        const [source, own] = [mismatchIn(evidence), context.settings.warehouses.get(warehouse)];
        return source && own?.counts !== 'net' && !own?.reportsPicks ? describe(warehouse, evidence, source) : [];
      }),
  );
}

function describe(warehouse: string, evidence: FeedEvidence, source: FallSource): FeedMismatch {
  const [{ falls, matches }, advice] = [evidence[source], ADVICE[source]];
  const problem =
    `seems to take orders off its own stock, so they are taken off twice: ${matches} of its last ` +
    `${evidence.shipments} shipped lines repeated one of its ${falls} ${advice.falls}`;
  return { warehouse, problem, advice: `Under warehouses.${warehouse} in the settings, set ${advice.setting}` };
}
