import type { Evidence } from '../auditor';
import type { Lists } from '../collections';
import type { Findings } from '../findings';

/** What the marketplaces and the mail server were given. */
export type Outside = {
  /** The channels that have a connector. */
  channels: string[];
  /** The quantity on each listing, by `channel sku`. */
  listings: Map<string, number>;
  /** Each call to refund, by `channel/orderId sku`. */
  refunds: Lists<{ id: string; quantity: number }>;
  /** The connectors started only after the last event had had its effects. */
  startedLast: boolean;
  /** The id of each mail, by recipient, if the mailer ran. */
  mails?: Lists<string>;
  /** A mailer was cut off between sending a mail and storing that it had. */
  mailMayRepeat?: boolean;
};

export function checkListings({ output, outside }: Evidence, findings: Findings): void {
  for (const [key, { available }] of output.availability) {
    if (!outside.channels.includes(key.split(' ')[0])) continue;
    findings.same('listings', `the listing of ${key}`, outside.listings.get(key), available);
  }
}

export function checkRefunds({ expected, output, outside, now, restored }: Evidence, findings: Findings): void {
  for (const { order, sku, held, expired } of expected.orders.lines(now)) {
    if (!outside.channels.includes(order.split('/')[0])) continue;
    const key = `${order} ${sku}`;
    // A marketplace takes a call that repeats an id as the same refund.
    const refunds = [...new Map(outside.refunds.of(key).map(({ id, quantity }) => [id, quantity])).values()];
    const outcomes = output.outcomes.of(key);
    if (outcomes.at(-1) === 'rejected' && held > 0) {
      findings.same('refunds', `the refunds of ${key}`, `${refunds}`, `${held}`);
    } else if (
      refunds.length > (outcomes.includes('rejected') && (restored || expired || !outside.startedLast) ? 1 : 0)
    ) {
      findings.report('refunds', `${key} was refunded ${refunds}, and no rejection of it stands`);
    }
  }
}

/** An order with a rejected line gets one apology, and no other order gets any. */
export function checkMail({ expected, output, outside, now }: Evidence, findings: Findings): void {
  if (!outside.mails) return;
  const owed = new Map<string, boolean>();
  for (const { order, sku } of expected.orders.lines(now)) {
    const buyer = `${order.split('/')[1]}@example.com`;
    owed.set(buyer, owed.get(buyer) || output.outcomes.of(`${order} ${sku}`).includes('rejected'));
  }
  for (const [buyer, rejected] of owed) {
    const apologies = [...new Set(output.apologies.of(buyer))];
    findings.same('mail', `the apologies to ${buyer}`, apologies.length, rejected ? 1 : 0);
    const mails = outside.mailMayRepeat ? [...new Set(outside.mails.of(buyer))] : outside.mails.of(buyer);
    findings.same('mail', `the mails to ${buyer}`, `${mails}`, `${apologies}`);
  }
}
