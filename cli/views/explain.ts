import { withConnection } from '../../client/connect';
import { explain } from '../../client/queries/explain';
import { whyNotServing } from '../../domain/not-serving';
import { addUnits } from '../../runtime/codec/quantity';
import type { Explained } from '../../schemas/queries/stock-views';
import type { JsonFlag } from '../options';
import { type Cell, formatTable, print, printJson, safeText } from '../output';
import { describeDefinition } from './definition';

type ExplainedChannel = Explained['channels'][number];

const NOT_OFFERED = {
  waiting_for_catalog: 'the catalogue does not name this SKU yet',
  no_stock_reported: 'no warehouse has reported this SKU yet',
  not_listed: 'the catalogue offers this SKU only on other channels',
  untracked: 'it is not tracked',
};

/** For a name, the text goes on to the SKU that holds its stock. */
export function showExplanation(sku: string, { json }: JsonFlag): Promise<void> {
  return withConnection(async (connection) => {
    const explained = await explain(connection, sku);
    if (json) return printJson(explained);
    const { definition } = explained;
    const shown = definition?.type === 'name' ? [explained, await explain(connection, definition.sku)] : [explained];
    return print(shown.map(describeExplanation).join('\n\n'));
  });
}

export function describeExplanation({ sku, definition, salesPerHour, positions, channels }: Explained): string {
  const tables = channels.map((steps) => formatTable([steps.channel, 'Units', ''], stepRows(steps)));
  if (definition?.type === 'untracked') return describeDefinition(sku, definition);
  if (definition) return [describeDefinition(sku, definition), ...tables].join('\n\n');
  const headings = [
    'Warehouse',
    'Only for',
    'On hand',
    'Reserved',
    'Incoming',
    'Picked',
    'In doubt',
    'Withheld',
    'Newest count',
  ];
  return [
    `${safeText(sku)} sells about ${Number(salesPerHour.toFixed(1))} an hour.`,
    formatTable(headings, positions.map(positionRow)),
    ...tables,
  ].join('\n\n');
}

function positionRow(position: Explained['positions'][number]): Cell[] {
  const { warehouse, channel, onHand, reserved, incoming, picked, inDoubt, withheld, sellable, newestCount } = position;
  const fate = newestCount?.discarded ? ', discarded as stale' : '';
  const count = newestCount && `${newestCount.quantity} at ${newestCount.countedAt}${fate}`;
  return [
    sellable ? warehouse : `${warehouse} (not sellable)`,
    channel,
    onHand,
    reserved,
    incoming,
    picked,
    inDoubt,
    withheld,
    count,
  ];
}

function stepRows(steps: ExplainedChannel): Cell[][] {
  const { parts, stock, backorderLimit, buffer, notOffered, exact, version } = steps;
  const available = Number(exact ?? steps.available);
  const uncapped = notOffered || steps.paused ? 0 : Math.max(0, addUnits(stock + backorderLimit, -buffer.units));
  const expected = Math.min(uncapped, steps.maxQuantity ?? uncapped);
  const remarks = [
    notOffered ? `not offered: ${whyNotOffered(notOffered, steps)}` : '',
    steps.paused ? 'the channel is paused' : '',
    expected < uncapped ? `the channel's maxQuantity holds it down from ${uncapped}` : '',
    steps.silentWarehouses?.length > 0
      ? `no line is rejected until ${steps.silentWarehouses.join(', ')} has reported`
      : '',
    exact ? `${steps.available} in whole units` : '',
    version === 0 ? 'nothing is published yet' : `version ${version}`,
    available === expected ? '' : `${expected} is about to be published`,
  ];
  return [
    ...(parts.length > 0 ? partRows(steps) : stockRows(steps)),
    ['- Buffer', buffer.units, parts.length > 0 && buffer.units === 0 ? 'none of its own' : describeBuffer(buffer)],
    ['= Available', available, remarks.filter(Boolean).join('; ')],
    ['  Last ack', '', describeAck(steps)],
  ];
}

function whyNotOffered(reason: keyof typeof NOT_OFFERED, { limitedBy }: ExplainedChannel): string {
  return reason === 'no_stock_reported' && limitedBy
    ? `no warehouse has reported ${limitedBy} yet`
    : NOT_OFFERED[reason];
}

function partRows({ parts, limitedBy, stock }: ExplainedChannel): Cell[][] {
  return [
    ...parts.map(({ sku, quantity, reported, available, allows }) => [
      `  ${sku}`,
      allows,
      reported ? `${available} available after its buffer, and each takes ${quantity}` : 'not reported',
    ]),
    ['  Least', stock, `limited by ${limitedBy}`],
  ];
}

function stockRows(steps: ExplainedChannel): Cell[][] {
  const { positions, onHand, reserved, picked, withheld, incoming, backorderLimit } = steps;
  const from = positions.map(({ warehouse, channel }) => (channel === null ? warehouse : `${warehouse} (set aside)`));
  return [
    ...steps.notServing.map((position) => ['  Elsewhere', position.onHand, whyNotServing(position)]),
    ['  On hand', onHand, from.length > 0 ? `in ${from.join(', ')}` : 'no position serves this channel'],
    ['- Reserved', reserved, reserved === 0 ? '' : 'for open orders and auction lots'],
    ...(picked > 0 ? [['+ Picked', picked, 'reserved, and already taken off by the warehouse']] : []),
    ['- Withheld', withheld, withheld === 0 ? '' : 'a count that was discarded shows these to be missing'],
    ...(incoming > 0 ? [['+ Incoming', incoming, "due within the channel's sellIncomingDays"]] : []),
    ...(backorderLimit > 0 ? [['+ Backorders', backorderLimit, "the catalogue's backorderLimit"]] : []),
  ];
}

function describeBuffer(buffer: ExplainedChannel['buffer']): string {
  if (buffer.lastUnits) return 'this channel sells the last units';
  const { minUnits, percent, percentUnits, syncCover, latencyMs, syncUnits } = buffer;
  const sync = `${syncUnits} (sales in ${syncCover} x ${latencyMs / 1000} s of sync)`;
  return `the most of ${minUnits} (minimum), ${percentUnits} (${percent}% of stock) and ${sync}`;
}

function describeAck({ lastAck, ackUnavailable, version }: ExplainedChannel): string {
  if (ackUnavailable) return 'unknown: the channels service did not answer';
  if (!lastAck) return 'none';
  const outcome =
    lastAck.error === null ? `taken at ${lastAck.appliedAt}` : `failed at ${lastAck.appliedAt}: ${lastAck.error}`;
  return `version ${lastAck.version} ${outcome}${lastAck.version < version ? '; the channel is behind' : ''}`;
}
