import { randomUUID } from 'node:crypto';
import { tooFarAhead } from '../../domain/arrival';
import { type Place, placeName, UNASSIGNED } from '../../domain/levels';
import { nearestName } from '../../domain/likeness';
import { lookAlikeFault, resolveChannel, resolveWarehouse } from '../../domain/settings/names';
import { ONE_UNIT, toUnits } from '../../runtime/codec/quantity';
import { identifier, optional, time } from '../../runtime/codec/shape';
import { notFound, wrongUsage } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { requireFormatLevel } from '../../runtime/settings/published-settings';
import { logTime } from '../../runtime/time/log-time';
import { ledgerLive } from '../../schemas/messages/ledger';
import { type PositionView, stockQuery } from '../../schemas/queries/ledger';
import { MAX_UNITS, units } from '../../schemas/values';
import { recordAction } from '../actions/actions';
import { stockedAs } from '../queries/stock';
import { checkRequest, postAndWait, type Signature } from './operator';
import { publishedSettings } from './settings';

/** The warehouse may be left out when the SKU is in only one. */
type Target = Signature & Readonly<{ sku: string; warehouse?: string; channel?: string }>;
/** An `id` makes a request count once, however often it is sent. */
export type AdjustRequest = Target & Readonly<{ delta: number; id?: string }>;
export type CountRequest = Target & Readonly<{ quantity: number; countedAt?: string }>;
export type RepublishRequest = Signature & Readonly<{ sku?: string; channel?: string; id?: string }>;

type SkuPlace = Place & Readonly<{ sku: string }>;
export type Repaired = SkuPlace & Readonly<{ onHandBefore: number; onHand: number }>;

const target = { sku: identifier, warehouse: optional(identifier), channel: optional(identifier) };
const quote = JSON.stringify;

/** Adds to or takes from a position that exists, so that a mistyped name cannot make stock. */
export async function adjustStock(connection: Connection, request: AdjustRequest): Promise<Repaired> {
  const { by, reason, delta, id, ...named } = checkRequest(
    { ...target, delta: units, id: optional(identifier) },
    request,
  );
  if (delta === 0) throw wrongUsage('an adjustment of 0 changes nothing');
  await requireStorable(connection, delta);
  const sku = await holderOf(connection, named.sku);
  await requireStock(connection, sku);
  const place = await placeOf(connection, { ...named, sku });
  const before = await positionAt(connection, place);
  if (!before) {
    throw notFound(`${quote(place.sku)} has no such position; "stockline count" can open one`);
  }
  if (Math.abs(before.onHand + toUnits(delta)) > MAX_UNITS) {
    throw wrongUsage(`that would take the position past the limit of ${MAX_UNITS} units`);
  }
  const repair = { by, reason, delta, repairId: id ?? randomUUID(), occurredAt: await logTime(connection) };
  const detail = `${delta > 0 ? '+' : ''}${toUnits(delta)} in ${placeName(place)}`;
  await recordAction(connection, {
    id: `${sku}/${repair.repairId}`,
    action: 'adjust',
    subject: sku,
    detail,
    by,
    reason,
  });
  await postAndWait(connection, ledgerLive, place.sku, { type: 'manualAdjust', ...place, ...repair });
  return { ...place, onHandBefore: before.onHand, onHand: (await positionAt(connection, place))?.onHand ?? 0 };
}

/** Books a count under the same rules as a warehouse's, so one with an earlier time may be discarded. */
export async function countStock(
  connection: Connection,
  request: CountRequest,
): Promise<Repaired & Readonly<{ accepted: boolean; warning: string | null }>> {
  const fields = { ...target, quantity: units, countedAt: optional(time) };
  const { by, reason, quantity, countedAt: statedAt, ...named } = checkRequest(fields, request);
  await requireStorable(connection, quantity);
  const place = await placeOf(connection, { ...named, sku: await holderOf(connection, named.sku) });
  const before = await positionAt(connection, place);
  const warning = before ? null : await newWarehouseWarning(connection, place);
  const now = await logTime(connection);
  const countedAt = statedAt ?? now;
  const fault = tooFarAhead(countedAt, now);
  if (fault !== null) throw wrongUsage(fault);
  const detail = `${toUnits(quantity)} in ${placeName(place)}, where the book had ${before?.onHand ?? 0}`;
  await recordAction(connection, { action: 'count', subject: place.sku, detail, by, reason });
  await postAndWait(connection, ledgerLive, place.sku, {
    type: 'manualCount',
    ...place,
    by,
    reason,
    quantity,
    countedAt,
  });
  const after = await positionAt(connection, place);
  const acceptedAt = after?.countedAt ?? -Infinity;
  const accepted = acceptedAt >= Math.min(countedAt, now) && acceptedAt <= countedAt;
  return { ...place, onHandBefore: before?.onHand ?? 0, onHand: after?.onHand ?? 0, accepted, warning };
}

/** Any warehouse may have stock, as in an import, so a name that may be mistyped is booked and pointed out. */
async function newWarehouseWarning(connection: Connection, { sku, warehouse }: SkuPlace): Promise<string | null> {
  const own = (await positionsOf(connection, sku)).map((position) => position.warehouse);
  const known = [...(await publishedSettings(connection)).warehouses.keys(), ...own].filter(
    (name) => name !== UNASSIGNED,
  );
  if (known.length === 0 || known.includes(warehouse)) return null;
  const fact = `The warehouse ${quote(warehouse)} is new for ${quote(sku)}, and is not in the settings.`;
  const near = nearestName(warehouse, known);
  return `${fact} If ${near === null ? 'that is a mistake' : `you meant ${quote(near)}`}, count 0 in ${quote(warehouse)}.`;
}

/** Sends figures again under new versions. For the whole catalogue, it returns once the ledger has begun. */
export async function republish(connection: Connection, request: RepublishRequest): Promise<void> {
  const fields = { sku: optional(identifier), channel: optional(identifier), id: optional(identifier) };
  const { by, reason, sku, id, ...named } = checkRequest(fields, request);
  const channel = await channelNamed(connection, named.channel);
  if (sku !== null && !(await connection.queries.ask(stockQuery, sku, { sku }))?.definition)
    await requireStock(connection, sku);
  const repairId = id ?? randomUUID();
  const detail = `to ${channel ?? 'every channel'}`;
  await recordAction(connection, { action: 'republish', subject: sku ?? 'every SKU', detail, by, reason });
  await postAndWait(connection, ledgerLive, sku, { type: 'republish', repairId, sku, channel, by, reason });
}

async function requireStorable(connection: Connection, quantity: number): Promise<void> {
  if (quantity % ONE_UNIT !== 0) await requireFormatLevel(connection, 2);
}

/** The SKU that holds a code's stock. The ledger would only note a repair of one that can hold none. */
async function holderOf(connection: Connection, code: string): Promise<string> {
  const sku = await stockedAs(connection, code);
  const definition = (await connection.queries.ask(stockQuery, sku, { sku }))?.definition;
  if (definition?.type === 'untracked') throw wrongUsage(`${quote(sku)} is not tracked, and has no stock`);
  if (definition?.type !== 'kit') return sku;
  const parts = definition.parts.map((part) => quote(part.sku)).join(', ');
  throw wrongUsage(`${quote(sku)} is a kit, and has no stock of its own; its parts are ${parts}`);
}

async function requireStock(connection: Connection, sku: string): Promise<void> {
  if ((await positionsOf(connection, sku)).length > 0) return;
  throw notFound(`the ledger has no stock record of ${quote(sku)}; "stockline count" opens one`);
}

async function channelNamed(connection: Connection, name: string | null): Promise<string | null> {
  if (name === null) return null;
  const settings = await publishedSettings(connection);
  const channel = resolveChannel(settings, name);
  if (channel) return channel.name;
  const known = settings.channels.map((it) => it.name).join(', ');
  throw wrongUsage(`there is no channel ${quote(name)}; the channels are ${known}`);
}

async function warehouseNamed(connection: Connection, name: string): Promise<string> {
  const match = resolveWarehouse(await publishedSettings(connection), name);
  if (match.looksLike !== null) throw wrongUsage(lookAlikeFault(match));
  return match.name;
}

async function placeOf(
  connection: Connection,
  { sku, warehouse, channel: name }: Omit<SkuPlace, 'warehouse'> & Readonly<{ warehouse: string | null }>,
): Promise<SkuPlace> {
  const channel = await channelNamed(connection, name);
  if (warehouse !== null) return { sku, warehouse: await warehouseNamed(connection, warehouse), channel };
  const holders = (await positionsOf(connection, sku)).filter((position) => position.channel === channel);
  if (holders.length === 1 && holders[0]) return { sku, warehouse: holders[0].warehouse, channel };
  const stock = channel === null ? 'shared stock' : `stock for ${channel}`;
  const where =
    holders
      .map((position) => quote(position.warehouse))
      .sort()
      .join(', ') || 'no warehouse';
  throw wrongUsage(`name the warehouse: ${quote(sku)} has ${stock} in ${where}`);
}

async function positionsOf({ queries }: Connection, sku: string): Promise<readonly PositionView[]> {
  return (await queries.ask(stockQuery, sku, { sku }))?.positions ?? [];
}

async function positionAt(connection: Connection, place: SkuPlace): Promise<PositionView | undefined> {
  const positions = await positionsOf(connection, place.sku);
  return positions.find(({ warehouse, channel }) => warehouse === place.warehouse && channel === place.channel);
}
