import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { recordAction } from '../../client/actions/actions';
import type { Signature } from '../../client/admin/operator';
import { publishedSettings } from '../../client/admin/settings';
import { namesDeployment, withConnection } from '../../client/connect';
import { sendValues } from '../../client/topics/send';
import { tooFarAhead } from '../../domain/arrival';
import { parseSettings } from '../../domain/settings';
import { sum } from '../../domain/sum';
import { toUnits } from '../../runtime/codec/quantity';
import { inChunks } from '../../runtime/collections';
import { wrongUsage } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { requireFormatLevel } from '../../runtime/settings/published-settings';
import { formatOptionalTime, formatTime } from '../../runtime/wire/time';
import { type DeliveryEvent, stockDeliveries } from '../../schemas/topics/deliveries';
import {
  type DeliveryFileOptions,
  type FileDelivery,
  readDeliveryFile,
} from '../../stock-files/deliveries/delivery-file';
import type { JsonFlag } from '../options';
import { formatTable, plural, print, printJson } from '../output';

type Flags = DeliveryFileOptions &
  Partial<Signature> &
  JsonFlag &
  Readonly<{ reference?: string; occurredAt?: number; dryRun?: boolean }>;

/** Fits in a record whatever the SKUs are. A longer delivery goes as several events of one time, which are one. */
const EVENT_LINES = 500;

export async function importDeliveries(path: string, flags: Flags): Promise<void> {
  const { type, dryRun } = flags;
  if (type === 'received' && flags.reference === undefined)
    throw wrongUsage('give the receipt a --reference, so that importing it again adds nothing');
  const { deliveries, occurredAt } =
    dryRun && !namesDeployment()
      ? await send(null, path, flags)
      : await withConnection((connection) => send(connection, path, flags));
  const shown = deliveries.map(({ deliveryId, from, to, dueAt, lines }) => {
    const units = toUnits(sum(lines, ({ quantity }) => quantity));
    return { deliveryId, from, to, dueAt: formatOptionalTime(dueAt), skus: lines.length, units };
  });
  if (flags.json)
    return printJson(
      dryRun ? { type, deliveries: shown } : { type, occurredAt: formatTime(occurredAt), deliveries: shown },
    );
  const table = formatTable(['Delivery', 'From', 'To', 'Due', 'SKUs', 'Units'], shown.map(Object.values));
  const lines = plural(
    sum(shown, ({ skus }) => skus),
    'line',
  );
  return print(`${table}\n\n${dryRun ? 'Would send' : 'Sent'} ${lines} as ${type}, dated ${formatTime(occurredAt)}.`);
}

/** With no connection, or in a dry run, it only reads the file. */
async function send(
  connection: Connection | null,
  path: string,
  flags: Flags,
): Promise<Readonly<{ deliveries: FileDelivery[]; occurredAt: number }>> {
  const { type, reference = null, by, reason } = flags;
  const now = connection?.clock.now() ?? Date.now();
  const deliveries = await readDeliveryFile(
    path,
    flags,
    connection ? await publishedSettings(connection) : parseSettings({}),
  );
  const occurredAt = flags.occurredAt ?? Math.min(now, Math.floor((await stat(path)).mtimeMs));
  const fault = tooFarAhead(occurredAt, now);
  if (fault !== null) throw wrongUsage(`--occurred-at: ${fault}; use --due for when the goods will come`);
  if (connection && !flags.dryRun) {
    await requireFormatLevel(connection, 2);
    const events = deliveries.flatMap(({ lines, ...delivery }) =>
      inChunks(lines, EVENT_LINES).map((lines): DeliveryEvent => ({ ...delivery, type, reference, occurredAt, lines })),
    );
    const detail = `${type}: ${deliveries.map(({ deliveryId }) => deliveryId).join(', ')}`;
    await recordAction(connection, { action: 'import', subject: basename(path), detail, by, reason });
    await sendValues(connection, stockDeliveries, events);
  }
  return { deliveries, occurredAt };
}
