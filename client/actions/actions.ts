import { randomUUID } from 'node:crypto';
import { checkFormat } from '../../runtime/codec/pack';
import { identifier, optional, record, text } from '../../runtime/codec/shape';
import { messageOf, wrongUsage } from '../../runtime/errors';
import type { LogAccess } from '../../runtime/log/log';
import { readRange } from '../../runtime/log/read';
import { type LogRecord, Records } from '../../runtime/log/record-batch';
import { parseJson } from '../../runtime/wire/json';
import { formatTime } from '../../runtime/wire/time';
import type { ActionPage, ActionView } from '../../schemas/queries/action-views';
import { actionsTopic } from '../../schemas/topics/actions';
import type { Signature } from '../admin/operator';

const FORMAT = 1;
const ACTIONS_AT = { topic: actionsTopic.name, partition: 0 };
const MAX_DETAIL_LENGTH = 2000;
/** How many records a listing reads at a time, going backwards. */
const STRETCH = 2000;

const optionalSignature = record('Signature', { by: optional(identifier), reason: optional(text) });

/** What an acknowledgement covers: one item that needs a person, as bad as it was then. */
export type Acknowledged = Readonly<{ item: string; episode: string; size: number }>;
export type StoredAction = ActionView & Readonly<{ acknowledged?: Acknowledged }>;

/** Requests that have the same `id` are listed once. */
export type Action = Partial<Signature> &
  Pick<StoredAction, 'action' | 'subject' | 'acknowledged'> &
  Readonly<{ id?: string; detail?: string }>;

/** For the requests that may name nobody and give no reason. */
export function checkOptionalSignature(request: Partial<Signature>): Pick<ActionView, 'by' | 'reason'> {
  try {
    const { by, reason } = parseJson(optionalSignature, { by: request.by, reason: request.reason });
    return { by, reason: reason?.trim() ? reason : null };
  } catch (cause) {
    throw wrongUsage(messageOf(cause), { cause });
  }
}

/** Call it once a request has passed its checks, and before it takes effect, so that no effect lacks its record. */
export async function recordAction({ log, clock }: LogAccess, ...actions: readonly Action[]): Promise<void> {
  const records = new Records();
  for (const { id = randomUUID(), action, subject, detail, acknowledged, ...signature } of actions) {
    const stored: StoredAction = {
      id,
      at: formatTime(clock.now()),
      action,
      subject,
      detail: detail?.slice(0, MAX_DETAIL_LENGTH) ?? null,
      ...checkOptionalSignature(signature),
      acknowledged,
    };
    records.add(null, Buffer.from(JSON.stringify({ format: FORMAT, ...stored })));
  }
  if (records.count > 0) await log.append([{ ...ACTIONS_AT, records }]);
}

export function actionIn(stored: LogRecord): StoredAction {
  const { format, ...action } = JSON.parse(String(stored.value));
  checkFormat(stored, format, FORMAT);
  return action;
}

/** `text` is looked for, in any case, in who asked, the subject, the detail and the reason. */
export type ActionFilter = Readonly<{ action?: ActionView['action']; text?: string; after?: number; limit: number }>;

/** A page of actions, newest first. */
export async function listActions(source: LogAccess, filter: ActionFilter): Promise<ActionPage> {
  const actions = new Map<string, ActionView>();
  const wanted = filter.text?.toLowerCase() ?? '';
  for await (const stored of newestFirst(source, filter.after ?? Infinity)) {
    const { acknowledged: _, ...view } = actionIn(stored);
    const texts = [view.by, view.subject, view.detail, view.reason];
    if (view.action !== (filter.action ?? view.action)) continue;
    if (!texts.some((each) => each?.toLowerCase().includes(wanted))) continue;
    if (actions.size === filter.limit && !actions.has(view.id))
      return { actions: [...actions.values()], next: stored.offset + 1 };
    actions.set(view.id, view);
  }
  return { actions: [...actions.values()], next: null };
}

async function* newestFirst(source: LogAccess, before: number): AsyncGenerator<LogRecord> {
  for (const { start, end } of await source.log.bounds([ACTIONS_AT])) {
    for (let to = Math.min(end, before); to > start; to -= STRETCH) {
      const stretch: LogRecord[] = [];
      for await (const { records } of readRange(source, { ...ACTIONS_AT, offset: Math.max(start, to - STRETCH) }, to))
        stretch.push(...records);
      yield* stretch.reverse();
    }
  }
}
