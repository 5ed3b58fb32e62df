import type { Context, Processor } from '../../domain/service';
import { moving } from '../../runtime/backup/relocation';
import { record, time } from '../../runtime/codec/shape';
import { type Handlers, timer } from '../../runtime/service';
import { table } from '../../runtime/table';
import { type MailerMessage, mail, mailerInbox, mailerOutbox } from '../../schemas/messages/mailer';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../schemas/values';
import { type Digest, digestShape, MAX_ITEMS, wordDigest } from './digest';

/** Longer than `notifications` keeps anything, so that no repeat can outlive the memory of its id. */
const REMEMBER_MS = 35 * DAY_MS;
const FIRST_RETRY_MS = 10_000;
const LONGEST_RETRY_MS = 6 * HOUR_MS;

const digestsTable = table('digests', digestShape, { dueAt: (digest) => digest.sendAt });
const apologiesTable = table('apologies', time, { expiresAt: (at) => at + REMEMBER_MS });
const retriesTable = table('retries', record('Retry', { mail, retryAt: time }), { dueAt: (row) => row.retryAt });

/** Writes each mail once, to the outbox. Sending is left to a consumer, because a commit cannot include SMTP. */
export const processor: Processor<MailerMessage> = {
  inboxes: [mailerInbox],
  tables: [digestsTable, apologiesTable, retriesTable],
  open,
  // A restore writes the notifications anew, so their ids must be remembered from then on.
  relocate: (to) => ({
    moves: [moving(apologiesTable, { move: (id) => to.put(apologiesTable, id, id, to.connection.clock.now()) })],
  }),
};

function open(context: Context): Handlers<MailerMessage> {
  const digests = context.rows(digestsTable);
  const apologies = context.rows(apologiesTable);
  const retries = context.rows(retriesTable);

  function write(id: string, to: string, { subject, body }: { subject: string; body: string }): void {
    context.record(mailerOutbox, { id, to, subject, body, writtenAt: context.now, deferrals: 0 });
  }

  function sendDigest(party: string, digest: Digest): void {
    write(context.nextId(), digest.to, wordDigest(digest));
    digests.delete(party);
  }

  function handle(message: MailerMessage): void {
    switch (message.type) {
      case 'apology':
        if (apologies.get(message.id) !== undefined) return;
        apologies.put(message.id, context.now);
        write(message.id, message.to, message);
        return;
      case 'digestItem': {
        const { party, to, subject, body } = message;
        const sendAt = context.now + Math.round(context.settings.auctions.digestMinutes * MINUTE_MS);
        const digest = digests.get(party) ?? { to, sendAt, items: [] };
        digest.items.push({ subject, body });
        if (digest.items.length < MAX_ITEMS) digests.put(party, digest);
        else sendDigest(party, digest);
        return;
      }
      case 'digestAddress': {
        const digest = digests.get(message.party);
        if (digest && message.to !== null) digests.put(message.party, { ...digest, to: message.to });
        else digests.delete(message.party);
        return;
      }
      case 'deferred': {
        const { id, deferrals } = message.mail;
        const retryAt = context.now + Math.min(FIRST_RETRY_MS * 2 ** deferrals, LONGEST_RETRY_MS);
        retries.put(id, { mail: { ...message.mail, deferrals: deferrals + 1 }, retryAt });
        return;
      }
    }
  }

  return {
    handle,
    timers: [
      timer({ table: digestsTable, fire: sendDigest }),
      timer({
        table: retriesTable,
        fire(id, retry): void {
          context.record(mailerOutbox, retry.mail);
          retries.delete(id);
        },
      }),
    ],
  };
}
