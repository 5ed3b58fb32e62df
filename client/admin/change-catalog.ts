import { isDeepStrictEqual } from 'node:util';
import { type EntryChange, recordFault } from '../../domain/catalog-record';
import { hasCode, unavailable } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { catchUp } from '../../runtime/stages/catch-up';
import { logTime } from '../../runtime/time/log-time';
import { parseJson } from '../../runtime/wire';
import { formatTime } from '../../runtime/wire/time';
import { skusLive } from '../../schemas/messages/skus';
import type { CatalogView } from '../../schemas/queries/skus';
import { catalogSkus } from '../../schemas/topics/inbound';
import { entriesOf } from '../queries/catalog';
import { sendEvents } from '../topics/send';

const WAIT_MS = 10 * 60_000;
const NO_BUFFER = { minUnits: null, percent: null, syncCover: null, lastUnitsChannel: null };
const BLANK = { name: null, channels: null, buffer: null, lowStock: null, updatedAt: null };
const PLAIN_STOCK = { components: null, sameAs: null, tracked: true, backorderLimit: null };

export type CatalogPlan = Readonly<{
  /** The entries that would change, whole. `fields` is null for a new one. */
  entries: readonly Readonly<{ entry: CatalogView; fields: string[] | null }>[];
  unchanged: number;
  faults: ReadonlyMap<string, string>;
  /** The parts, and the SKUs that names stand for, which have no entry and would get none. */
  unknown: readonly string[];
}>;

/** Works out the entries that some changes make. With no deployment, every SKU is taken to be new. */
export async function planChanges(
  connection: Connection | null,
  changes: ReadonlyMap<string, EntryChange>,
): Promise<CatalogPlan> {
  const named = [...changes.values()].flatMap(
    ({ components, sameAs }) => components?.map(({ sku }) => sku) ?? sameAs ?? [],
  );
  const others = new Set(named.filter((sku) => !changes.has(sku)));
  // A record that is still on its way must not be overwritten with the fields from before it.
  if (connection) await awaitCatalog(connection, 'nothing was sent');
  const existing = connection
    ? await entriesOf(connection, [...changes.keys(), ...others])
    : new Map<string, CatalogView>();
  const entries = [];
  const faults = new Map<string, string>();
  for (const [sku, change] of changes) {
    const before = existing.get(sku);
    const entry = changed(before ?? { sku, ...BLANK, ...PLAIN_STOCK }, change);
    const fields = before ? differences(before, entry) : null;
    const fault = faultOf(entry);
    if (fault !== null) faults.set(sku, fault);
    else if (fields?.length !== 0) entries.push({ entry, fields });
  }
  const unknown = connection ? [...others].filter((sku) => !existing.has(sku)) : [];
  return { entries, unchanged: changes.size - entries.length - faults.size, faults, unknown };
}

/** Sends the entries, and returns the SKUs of those that did not take effect, such as the last of a cycle. */
export async function sendPlan(connection: Connection, { entries }: CatalogPlan): Promise<string[]> {
  const now = await logTime(connection);
  const events = entries.map(({ entry }) => {
    return { topic: catalogSkus.name, value: { ...entry, updatedAt: formatTime(Math.max(now, entry.updatedAt ?? 0)) } };
  });
  await sendEvents(connection, events);
  await awaitCatalog(connection, 'the records were sent, and take effect when it reads them');
  const stored = await entriesOf(
    connection,
    entries.map(({ entry }) => entry.sku),
  );
  return entries.flatMap(({ entry }) => {
    const after = stored.get(entry.sku);
    return after && differences(after, entry).length === 0 ? [] : entry.sku;
  });
}

async function awaitCatalog(connection: Connection, otherwise: string): Promise<void> {
  await catchUp(connection, [catalogSkus, skusLive], AbortSignal.timeout(WAIT_MS)).catch((cause: unknown) => {
    throw unavailable(`the skus service has not caught up; ${otherwise}`, { cause });
  });
}

function changed(before: CatalogView, change: EntryChange): CatalogView {
  const { minUnits, percent, syncCover, lastUnitsChannel, ...rest } = {
    ...(before.buffer ?? NO_BUFFER),
    ...before,
    ...change,
  };
  const buffer = { minUnits, percent, syncCover, lastUnitsChannel };
  return {
    ...rest,
    buffer: isDeepStrictEqual(buffer, NO_BUFFER) ? null : buffer,
    backorderLimit: rest.backorderLimit || null,
  };
}

function differences(before: CatalogView, after: CatalogView): string[] {
  const fields = Object.keys(after) as (keyof CatalogView)[];
  return fields.filter((field) => field !== 'updatedAt' && !isDeepStrictEqual(before[field], after[field]));
}

function faultOf(entry: CatalogView): string | null {
  try {
    return recordFault(parseJson(catalogSkus.shape, { ...entry, updatedAt: null }));
  } catch (error) {
    if (!hasCode(error, 'bad_record')) throw error;
    return error.message;
  }
}
