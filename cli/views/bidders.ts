import type { Signature } from '../../client/admin/operator';
import { withConnection } from '../../client/connect';
import { bidderDetail, liftStrike } from '../../client/queries/auctions';
import { formatMoney } from '../../domain/money';
import type { BidderView } from '../../schemas/queries/auctions';
import type { JsonFlag } from '../options';
import { plural, print, printJson, safeText } from '../output';
import { formatAudit } from './auctions';

export async function showBidder(bidder: string, { json }: JsonFlag): Promise<void> {
  const found = await withConnection((connection) => bidderDetail(connection, bidder));
  await (json ? printJson(found) : print(`${summary(found)}\n\n${formatAudit(found.audit)}`));
}

export async function runLiftStrike(bidder: string, { reason, by, json }: Signature & JsonFlag): Promise<void> {
  const after = await withConnection((connection) => liftStrike(connection, { bidder, by, reason }));
  await (json ? printJson(after) : print(`Lifted. ${summary(after)}`));
}

function summary({ bidder, strikes, deposit }: BidderView): string {
  const onFile = Object.entries(deposit).map(([currency, amount]) => formatMoney(amount, currency));
  return safeText(`${bidder} has ${plural(strikes, 'strike')}, and ${onFile.join(', ') || 'no deposit'} on file.`);
}
