import { z } from 'zod';
import type { LogAccess } from '../../runtime/log/log';
import { readNewest } from '../kit/progress';

export const NOTES_TABLE = 'note';
export const STATUS_NOTE = 'status';

const count = z.int();
const time = z.number().nullable();

/** What a marketplace's connector last said of itself. Times are in epoch milliseconds. */
export const connectorStatus = z.object({
  mode: z.enum(['watch', 'live']),
  lastPushAt: time,
  lastPullAt: time,
  lastScanAt: time,
  listings: z.object({ same: count, different: count, noSku: count, unknownSku: count, leftAlone: count }),
  /** Some of the listings that do not show their SKU's availability. */
  differences: z.array(z.object({ id: z.string(), sku: z.string(), shows: z.number(), available: z.number() })),
  problems: z.array(z.string()),
});
export type ConnectorStatus = z.infer<typeof connectorStatus>;

export function statusIn(note: string | null): ConnectorStatus | null {
  return connectorStatus.safeParse(JSON.parse(note ?? 'null')).data ?? null;
}

/** Null if the connector has never run. */
export async function readConnectorStatus(source: LogAccess, channel: string): Promise<ConnectorStatus | null> {
  const bytes = await readNewest(source, channel, `${NOTES_TABLE}/${STATUS_NOTE}`);
  return bytes && statusIn(JSON.parse(String(bytes)).value);
}
