import { wrongUsage } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { requireFormatLevel } from '../../runtime/settings/published-settings';
import { logTime } from '../../runtime/time/log-time';
import { ledgerLive } from '../../schemas/messages/ledger';
import { skusLive } from '../../schemas/messages/skus';
import { contentsQuery } from '../../schemas/queries/ledger';
import { catalogQuery, holdersQuery } from '../../schemas/queries/skus';
import { recordAction } from '../actions/actions';
import { unknownSku } from '../queries/stock';
import { checkRequest, postAndWait, type Signature } from './operator';

const LISTED_HOLDERS = 5;
const quote = JSON.stringify;

/** Takes an empty SKU out of the catalogue and of every list. Its history stays, and any new event brings it back. */
export async function removeSku(
  connection: Connection,
  { sku, by, reason }: Signature & Readonly<{ sku: string }>,
): Promise<{ sku: string }> {
  checkRequest({}, { by, reason });
  const { queries } = connection;
  await requireFormatLevel(connection, 2);
  const entry = await queries.ask(catalogQuery, sku, { sku });
  const inLedger = await queries.ask(contentsQuery, sku, { sku });
  if (!entry && !inLedger) throw unknownSku(sku);
  if (inLedger?.contents) throw wrongUsage(`${quote(sku)} is not empty: it has ${inLedger.contents}`);
  const holders = (await queries.askAll(holdersQuery, { sku, limit: LISTED_HOLDERS })).flat();
  if (holders.length > 0) {
    const named = holders.map((holder) => quote(holder)).join(', ');
    throw wrongUsage(`${quote(sku)} is part of a kit or has another name; first change or remove ${named}`);
  }
  const updatedAt = Math.max(await logTime(connection), entry?.updatedAt ?? 0);
  const removal = {
    type: 'described',
    sku,
    name: null,
    terms: null,
    updatedAt,
    definition: null,
    removed: true,
  } as const;
  await recordAction(connection, { action: 'remove_sku', subject: sku, by, reason });
  // The record of a kit or a name goes to the partition with the definitions, and back.
  await postAndWait(connection, skusLive, sku, removal, [skusLive, skusLive, ledgerLive]);
  const after = await queries.ask(contentsQuery, sku, { sku });
  if (after) throw wrongUsage(`${quote(sku)} was not removed, because an event for it came meanwhile`);
  return { sku };
}
