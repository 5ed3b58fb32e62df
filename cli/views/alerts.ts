import type { Signature } from '../../client/admin/operator';
import { publishedSettings } from '../../client/admin/settings';
import { acknowledge, readAttention } from '../../client/attention/attention';
import { withConnection } from '../../client/connect';
import { StocklineError } from '../../runtime/errors';
import {
  type AttentionGroup,
  type AttentionItem,
  type AttentionKind,
  attentionKind,
} from '../../schemas/queries/attention-views';
import type { JsonFlag } from '../options';
import { plural, print, printJson, safeText } from '../output';

type ListOptions = JsonFlag & Readonly<{ kind?: AttentionKind; limit: number; all?: boolean }>;

const COMMANDS: Record<AttentionKind, string> = {
  oversold: 'explain SKU, orders --sku SKU, count SKU QUANTITY, adjust SKU DELTA',
  to_cancel: 'order ORDER',
  in_doubt: 'keep ORDER, reject ORDER',
  unmatched: 'skus unmatched, skus map CODE SKU, count SKU QUANTITY',
  snapshot: 'snapshots show ID, snapshots approve ID, snapshots discard ID',
  channel: 'channels',
  feed_mismatch: 'apply',
  overdue: 'deliveries show ID, deliveries reschedule ID --due DATE, deliveries close ID',
  dead_letters: 'dead-letters causes, dead-letters retry --cause ID',
};

export async function list({ json, all = false, ...selection }: ListOptions): Promise<void> {
  if (selection.kind && !attentionKind.options.includes(selection.kind))
    throw new StocklineError('usage', `--kind is one of ${attentionKind.options.join(', ')}`);
  const found = await withConnection(async (connection) =>
    readAttention(connection, await publishedSettings(connection), selection),
  );
  // A list that could not be made whole must not pass for an empty one.
  if (found.groups.some(({ unavailable }) => unavailable !== null)) process.exitCode = 1;
  if (json) return printJson(found);
  const sections = found.groups.map((group) => describe(group, all).map(safeText).join('\n')).filter(Boolean);
  await print(sections.join('\n\n') || 'Nothing needs a person.');
}

function describe(group: AttentionGroup, all: boolean): string[] {
  const { kind, title, open, acknowledged, more, unavailable } = group;
  if (unavailable !== null) return [`${title}: not checked, because ${unavailable}`];
  if (open + acknowledged === 0) return [];
  const items = group.items.filter((item) => all || !item.acknowledged);
  const hidden = open + (all ? acknowledged : 0) - items.length;
  return [
    `${title}: ${open}${more ? ' or more' : ''}${acknowledged > 0 ? `, and ${acknowledged} acknowledged` : ''}`,
    ...items.flatMap((item, index) => linesOf(item, item.remedy !== items[index + 1]?.remedy)),
    ...(hidden > 0 ? [`  Raise --limit to see ${hidden} more.`] : []),
    ...(items.length > 0 ? [`  Commands: ${COMMANDS[kind]}`] : []),
  ];
}

function linesOf({ id, subject, message, remedy, acknowledged }: AttentionItem, withRemedy: boolean): string[] {
  const note = acknowledged ? ` [acknowledged by ${acknowledged.by}: ${acknowledged.reason}]` : '';
  return [`  ${id}  ${subject}: ${message}${note}`, ...(withRemedy ? [`  ${remedy}`] : [])];
}

export async function acknowledgeItems(
  ids: readonly string[],
  { json, ...signature }: Signature & JsonFlag,
): Promise<void> {
  const items = [...new Set(ids)].map((id) => ({ id }));
  const result = await withConnection(async (connection) =>
    acknowledge(connection, await publishedSettings(connection), { ...signature, items }),
  );
  const of = result.acknowledged < items.length ? ` of ${items.length}; the rest are not on the list` : '';
  await (json ? printJson(result) : print(`Acknowledged ${plural(result.acknowledged, 'item')}${of}.`));
}
