import type { Settings } from '../../domain/settings';
import { shortId } from '../../domain/short-id';
import { sum } from '../../domain/sum';
import { StocklineError } from '../../runtime/errors';
import type { LogAccess } from '../../runtime/log/log';
import type { Connection } from '../../runtime/service';
import {
  ATTENTION_TITLES,
  type Attention,
  type AttentionGroup,
  type AttentionItem,
  type AttentionKind,
  attentionKind,
} from '../../schemas/queries/attention-views';
import { actionsTopic } from '../../schemas/topics/actions';
import { DAY_MS } from '../../schemas/values';
import { actionIn, recordAction, type StoredAction } from '../actions/actions';
import { checkRequest, type Signature } from '../admin/operator';
import { topicFold } from '../topics/topic-fold';
import { failingChannels } from './channel-check';
import { type Check, type Finding, MAX_FINDINGS } from './finding';
import { deadLetters, feedMismatches, heldSnapshots, overdueDeliveries } from './input-checks';
import { linesInDoubt, linesToCancel } from './order-checks';
import { oversoldSkus, unmatchedCodes } from './stock-checks';

const CHECKS: Record<AttentionKind, Check> = {
  oversold: oversoldSkus,
  to_cancel: linesToCancel,
  in_doubt: linesInDoubt,
  unmatched: unmatchedCodes,
  snapshot: heldSnapshots,
  channel: failingChannels,
  feed_mismatch: feedMismatches,
  overdue: overdueDeliveries,
  dead_letters: deadLetters,
};

/** A channel can turn slow, or lose its connector, a second time with nothing to show that it was well in between. */
const CHANNEL_ACKNOWLEDGED_MS = DAY_MS;

type Found = Finding & Pick<AttentionItem, 'id' | 'kind'>;
type Checked = Readonly<{ kind: AttentionKind; found: Found[]; more: boolean; unavailable: string | null }>;

/** The newest acknowledgement of each item. */
const readAcknowledgements = topicFold<LogAccess, Map<string, StoredAction>>({
  topics: [actionsTopic.name],
  empty: () => new Map(),
  add(newest, records): void {
    for (const action of records.map(actionIn)) if (action.acknowledged) newest.set(action.acknowledged.item, action);
  },
});

/** What is wrong now, by kind. `limit` holds for each kind, so a flood of one hides no other. */
export async function readAttention(
  connection: Connection,
  settings: Settings,
  { kind, limit }: Readonly<{ kind?: AttentionKind; limit: number }>,
): Promise<Attention> {
  const [checked, acknowledgements] = await Promise.all([
    check(connection, settings, kind ? [kind] : attentionKind.options),
    readAcknowledgements(connection),
  ]);
  const groups = checked.map(({ found, ...group }): AttentionGroup => {
    const items = found.map((each) => itemOf(each, acknowledgements.get(each.id), connection.clock.now()));
    const [open, seen] = [items.filter((it) => !it.acknowledged), items.filter((it) => it.acknowledged)];
    const counts = { open: open.length, acknowledged: seen.length };
    return { ...group, title: ATTENTION_TITLES[group.kind], ...counts, items: [...open, ...seen].slice(0, limit) };
  });
  return { open: sum(groups, ({ open }) => open), groups };
}

/** A service that is down takes only its own kinds with it. */
function check(connection: Connection, settings: Settings, kinds: readonly AttentionKind[]): Promise<Checked[]> {
  const checks = kinds.map(async (kind): Promise<Checked> => {
    try {
      const all = await CHECKS[kind](connection, settings);
      const found = all.slice(0, MAX_FINDINGS).map((each) => ({ ...each, kind, id: shortId(kind, ...each.key) }));
      return { kind, found, more: all.length > MAX_FINDINGS, unavailable: null };
    } catch (error) {
      if (!(error instanceof StocklineError)) throw error;
      return { kind, found: [], more: false, unavailable: error.message };
    }
  });
  return Promise.all(checks);
}

function itemOf({ key: _, episode, ...item }: Found, action: StoredAction | undefined, now: number): AttentionItem {
  if (action?.acknowledged?.episode !== episode) return { ...item, acknowledged: null };
  const { by, reason, at, acknowledged } = action;
  const hasLapsed = item.kind === 'channel' && now - Date.parse(at) >= CHANNEL_ACKNOWLEDGED_MS;
  return { ...item, acknowledged: hasLapsed || item.size > acknowledged.size ? null : { by, reason, at } };
}

/** `size` is what the person saw. An item that has since got worse than that stays open. */
export type AcknowledgeRequest = Signature & Readonly<{ items: readonly Readonly<{ id: string; size?: number }>[] }>;

/** Takes items off the open list until they get worse or recur. Those that have cleared are passed over. */
export async function acknowledge(
  connection: Connection,
  settings: Settings,
  request: AcknowledgeRequest,
): Promise<{ acknowledged: number }> {
  const signature = checkRequest({}, request);
  const seen = new Map(request.items.map(({ id, size = Infinity }) => [id, size]));
  const checked = await check(connection, settings, attentionKind.options);
  const found = checked.flatMap((group) => group.found).filter(({ id }) => seen.has(id));
  if (found.length === 0) {
    const unavailable = checked.find((group) => group.unavailable)?.unavailable;
    if (unavailable) throw new StocklineError('unavailable', unavailable);
    throw new StocklineError('not_found', 'no such item needs a person now; it may have cleared');
  }
  const actions = found.map(({ id, episode, size, subject, message }) => ({
    action: 'acknowledge' as const,
    subject,
    detail: message,
    ...signature,
    acknowledged: { item: id, episode, size: Math.min(size, seen.get(id) ?? size) },
  }));
  await recordAction(connection, ...actions);
  return { acknowledged: found.length };
}
